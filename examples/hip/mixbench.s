	.text
	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.amdhsa_code_object_version 5
	.section	.text._Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_,"axG",@progbits,_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_,comdat
	.protected	_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_ ; -- Begin function _Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_
	.globl	_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_
	.p2align	8
	.type	_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_,@function
_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_: ; @_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_
; %bb.0:
	s_load_dwordx4 s[0:3], s[4:5], 0x0
	v_lshl_or_b32 v2, s6, 11, v0
	v_ashrrev_i32_e32 v3, 31, v2
	v_lshlrev_b64 v[0:1], 3, v[2:3]
	s_movk_i32 s4, 0x1000
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v3, s3
	v_add_co_u32_e32 v0, vcc, s2, v0
	v_addc_co_u32_e32 v1, vcc, v3, v1, vcc
	v_or_b32_e32 v2, 0x400, v2
	v_add_co_u32_e32 v4, vcc, s4, v0
	v_ashrrev_i32_e32 v3, 31, v2
	v_addc_co_u32_e32 v5, vcc, 0, v1, vcc
	v_lshlrev_b64 v[2:3], 3, v[2:3]
	global_load_dwordx2 v[6:7], v[0:1], off
	global_load_dwordx2 v[8:9], v[0:1], off offset:2048
	global_load_dwordx2 v[10:11], v[4:5], off
	global_load_dwordx2 v[12:13], v[4:5], off offset:2048
	v_mov_b32_e32 v4, s3
	v_add_co_u32_e32 v2, vcc, s2, v2
	v_addc_co_u32_e32 v3, vcc, v4, v3, vcc
	s_movk_i32 s2, 0x2000
	v_add_co_u32_e32 v4, vcc, s2, v0
	v_addc_co_u32_e32 v5, vcc, 0, v1, vcc
	s_movk_i32 s2, 0x3000
	global_load_dwordx2 v[2:3], v[2:3], off
	v_add_co_u32_e32 v14, vcc, s2, v0
	v_addc_co_u32_e32 v15, vcc, 0, v1, vcc
	global_load_dwordx2 v[16:17], v[4:5], off offset:2048
	global_load_dwordx2 v[18:19], v[14:15], off
	global_load_dwordx2 v[20:21], v[14:15], off offset:2048
	s_waitcnt vmcnt(7)
	v_fma_f64 v[4:5], v[6:7], v[6:7], s[0:1]
	s_waitcnt vmcnt(6)
	v_fma_f64 v[6:7], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	s_waitcnt vmcnt(5)
	v_fma_f64 v[8:9], v[10:11], v[10:11], s[0:1]
	s_waitcnt vmcnt(4)
	v_fma_f64 v[10:11], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	s_waitcnt vmcnt(3)
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	s_waitcnt vmcnt(2)
	v_fma_f64 v[12:13], v[16:17], v[16:17], s[0:1]
	s_waitcnt vmcnt(1)
	v_fma_f64 v[14:15], v[18:19], v[18:19], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	s_waitcnt vmcnt(0)
	v_fma_f64 v[16:17], v[20:21], v[20:21], s[0:1]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[4:5], s[0:1]
	v_fma_f64 v[6:7], v[6:7], v[6:7], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[8:9], v[8:9], v[8:9], s[0:1]
	v_fma_f64 v[10:11], v[10:11], v[10:11], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fma_f64 v[4:5], v[4:5], v[6:7], 0
	v_fma_f64 v[2:3], v[2:3], v[2:3], s[0:1]
	v_fma_f64 v[12:13], v[12:13], v[12:13], s[0:1]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fmac_f64_e32 v[4:5], v[8:9], v[10:11]
	v_fma_f64 v[14:15], v[14:15], v[14:15], s[0:1]
	v_fma_f64 v[16:17], v[16:17], v[16:17], s[0:1]
	v_fmac_f64_e32 v[4:5], v[2:3], v[12:13]
	v_fmac_f64_e32 v[4:5], v[14:15], v[16:17]
	v_cmp_eq_f64_e32 vcc, -1.0, v[4:5]
	s_and_saveexec_b64 s[2:3], vcc
	s_cbranch_execz .LBB0_2
; %bb.1:
	v_pk_mov_b32 v[2:3], s[0:1], s[0:1] op_sel:[0,1]
	global_store_dwordx2 v[0:1], v[2:3], off
.LBB0_2:
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel _Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 16
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 22
		.amdhsa_next_free_sgpr 7
		.amdhsa_accum_offset 24
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.section	.text._Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_,"axG",@progbits,_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_,comdat
.Lfunc_end0:
	.size	_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_, .Lfunc_end0-_Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_
                                        ; -- End function
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 772
; NumSgprs: 11
; NumVgprs: 22
; NumAgprs: 0
; TotalNumVgprs: 22
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 2
; NumSGPRsForWavesPerEU: 11
; NumVGPRsForWavesPerEU: 22
; AccumOffset: 24
; Occupancy: 8
; WaveLimiterHint : 1
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 5
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.section	.text._Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_,"axG",@progbits,_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_,comdat
	.protected	_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_ ; -- Begin function _Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_
	.globl	_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_
	.p2align	8
	.type	_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_,@function
_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_: ; @_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_
; %bb.0:
	s_load_dwordx2 s[0:1], s[4:5], 0x8
	s_load_dword s2, s[4:5], 0x0
	v_lshl_or_b32 v4, s6, 11, v0
	v_ashrrev_i32_e32 v5, 31, v4
	v_lshlrev_b64 v[0:1], 2, v[4:5]
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v2, s1
	v_add_co_u32_e32 v8, vcc, s0, v0
	v_addc_co_u32_e32 v9, vcc, v2, v1, vcc
	global_load_dword v0, v[8:9], off
	s_movk_i32 s3, 0x200
.LBB1_1:                                ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	v_fma_f32 v0, v0, v0, s2
	s_sub_i32 s3, s3, 32
	s_cmp_eq_u32 s3, 0
	v_fma_f32 v0, v0, v0, s2
	s_cbranch_scc0 .LBB1_1
; %bb.2:
	global_load_dword v1, v[8:9], off offset:1024
	s_movk_i32 s3, 0x200
.LBB1_3:                                ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	v_fma_f32 v1, v1, v1, s2
	s_sub_i32 s3, s3, 32
	s_cmp_lg_u32 s3, 0
	v_fma_f32 v1, v1, v1, s2
	s_cbranch_scc1 .LBB1_3
; %bb.4:
	global_load_dword v2, v[8:9], off offset:2048
	s_movk_i32 s3, 0x200
.LBB1_5:                                ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	v_fma_f32 v2, v2, v2, s2
	s_sub_i32 s3, s3, 32
	s_cmp_lg_u32 s3, 0
	v_fma_f32 v2, v2, v2, s2
	s_cbranch_scc1 .LBB1_5
; %bb.6:
	global_load_dword v3, v[8:9], off offset:3072
	s_movk_i32 s3, 0x200
.LBB1_7:                                ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	v_fma_f32 v3, v3, v3, s2
	s_sub_i32 s3, s3, 32
	s_cmp_lg_u32 s3, 0
	v_fma_f32 v3, v3, v3, s2
	s_cbranch_scc1 .LBB1_7
; %bb.8:
	v_or_b32_e32 v4, 0x400, v4
	v_ashrrev_i32_e32 v5, 31, v4
	v_lshlrev_b64 v[4:5], 2, v[4:5]
	v_mov_b32_e32 v6, s1
	v_add_co_u32_e32 v4, vcc, s0, v4
	v_addc_co_u32_e32 v5, vcc, v6, v5, vcc
	global_load_dword v4, v[4:5], off
	s_movk_i32 s0, 0x200
.LBB1_9:                                ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v4, v4, v4, s2
	;;#ASMSTART
	;;#ASMEND
	s_add_i32 s0, s0, -16
	v_fma_f32 v4, v4, v4, s2
	s_cmp_lg_u32 s0, 0
	;;#ASMSTART
	;;#ASMEND
	s_cbranch_scc1 .LBB1_9
; %bb.10:
	v_add_co_u32_e32 v6, vcc, 0x1000, v8
	v_addc_co_u32_e32 v7, vcc, 0, v9, vcc
	global_load_dword v5, v[6:7], off offset:1024
	s_movk_i32 s0, 0x200
.LBB1_11:                               ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v5, v5, v5, s2
	;;#ASMSTART
	;;#ASMEND
	s_add_i32 s0, s0, -16
	v_fma_f32 v5, v5, v5, s2
	s_cmp_lg_u32 s0, 0
	;;#ASMSTART
	;;#ASMEND
	s_cbranch_scc1 .LBB1_11
; %bb.12:
	v_add_co_u32_e32 v6, vcc, 0x1000, v8
	v_addc_co_u32_e32 v7, vcc, 0, v9, vcc
	global_load_dword v6, v[6:7], off offset:2048
	s_movk_i32 s0, 0x200
.LBB1_13:                               ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v6, v6, v6, s2
	;;#ASMSTART
	;;#ASMEND
	s_add_i32 s0, s0, -16
	v_fma_f32 v6, v6, v6, s2
	s_cmp_lg_u32 s0, 0
	;;#ASMSTART
	;;#ASMEND
	s_cbranch_scc1 .LBB1_13
; %bb.14:
	v_add_co_u32_e32 v10, vcc, 0x1000, v8
	v_addc_co_u32_e32 v11, vcc, 0, v9, vcc
	global_load_dword v7, v[10:11], off offset:3072
	s_movk_i32 s0, 0x200
.LBB1_15:                               ; =>This Inner Loop Header: Depth=1
	s_waitcnt vmcnt(0)
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	v_fma_f32 v7, v7, v7, s2
	;;#ASMSTART
	;;#ASMEND
	s_add_i32 s0, s0, -16
	v_fma_f32 v7, v7, v7, s2
	s_cmp_lg_u32 s0, 0
	;;#ASMSTART
	;;#ASMEND
	s_cbranch_scc1 .LBB1_15
; %bb.16:
	v_fma_f32 v0, v0, v1, 0
	v_fmac_f32_e32 v0, v2, v3
	v_fmac_f32_e32 v0, v4, v5
	v_fmac_f32_e32 v0, v6, v7
	v_cmp_eq_f32_e32 vcc, -1.0, v0
	s_and_saveexec_b64 s[0:1], vcc
	s_cbranch_execz .LBB1_18
; %bb.17:
	v_mov_b32_e32 v0, s2
	global_store_dword v[8:9], v0, off
.LBB1_18:
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel _Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 16
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 12
		.amdhsa_next_free_sgpr 7
		.amdhsa_accum_offset 12
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.section	.text._Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_,"axG",@progbits,_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_,comdat
.Lfunc_end1:
	.size	_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_, .Lfunc_end1-_Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_
                                        ; -- End function
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 1928
; NumSgprs: 11
; NumVgprs: 12
; NumAgprs: 0
; TotalNumVgprs: 12
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 1
; NumSGPRsForWavesPerEU: 11
; NumVGPRsForWavesPerEU: 12
; AccumOffset: 12
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 2
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.type	__hip_cuid_d5b964060ca3c64a,@object ; @__hip_cuid_d5b964060ca3c64a
	.section	.bss,"aw",@nobits
	.globl	__hip_cuid_d5b964060ca3c64a
__hip_cuid_d5b964060ca3c64a:
	.byte	0                               ; 0x0
	.size	__hip_cuid_d5b964060ca3c64a, 1

	.ident	"Debian clang version 19.1.7 (3~deb12u1)"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym __hip_cuid_d5b964060ca3c64a
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .offset:         0
        .size:           8
        .value_kind:     by_value
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 16
    .max_flat_workgroup_size: 1024
    .name:           _Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_
    .private_segment_fixed_size: 0
    .sgpr_count:     11
    .sgpr_spill_count: 0
    .symbol:         _Z14benchmark_funcIdLi256ELj8ELj8EEvT_PS0_.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     22
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .offset:         0
        .size:           4
        .value_kind:     by_value
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 16
    .max_flat_workgroup_size: 1024
    .name:           _Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_
    .private_segment_fixed_size: 0
    .sgpr_count:     11
    .sgpr_spill_count: 0
    .symbol:         _Z14benchmark_funcIfLi256ELj8ELj512EEvT_PS0_.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     12
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
