	.text
	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.protected	_Z16laplacian_kernelPdPKdiiiidd ; -- Begin function _Z16laplacian_kernelPdPKdiiiidd
	.globl	_Z16laplacian_kernelPdPKdiiiidd
	.p2align	8
	.type	_Z16laplacian_kernelPdPKdiiiidd,@function
_Z16laplacian_kernelPdPKdiiiidd:        ; @_Z16laplacian_kernelPdPKdiiiidd
; %bb.0:
	s_load_dword s16, s[4:5], 0x4
	s_load_dwordx4 s[0:3], s[4:5], 0xc
	v_and_b32_e32 v1, 0x3ff, v0
	s_waitcnt lgkmcnt(0)
	s_and_b32 s3, s16, 0xffff
	s_mul_i32 s11, s8, s3
	s_sub_i32 s0, s0, s11
	s_min_u32 s0, s0, s3
	s_mul_i32 s0, s0, s8
	v_add_u32_e32 v1, s0, v1
	v_cmp_lt_i32_e32 vcc, 0, v1
	s_and_saveexec_b64 s[12:13], vcc
	s_cbranch_execz .LBB0_4
; %bb.1:
	s_load_dword s0, s[4:5], 0x8
	s_load_dwordx4 s[12:15], s[6:7], 0x10
	s_lshr_b32 s4, s16, 16
	s_mul_i32 s3, s9, s4
	s_sub_i32 s1, s1, s3
	s_waitcnt lgkmcnt(0)
	s_and_b32 s3, s0, 0xffff
	s_min_u32 s0, s1, s4
	s_mul_i32 s0, s0, s9
	v_bfe_u32 v2, v0, 10, 10
	v_add_u32_e32 v2, s0, v2
	s_add_i32 s0, s12, -1
	v_cmp_gt_i32_e32 vcc, s0, v1
	v_cmp_lt_i32_e64 s[0:1], 0, v2
	s_and_b64 s[0:1], vcc, s[0:1]
	s_and_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_4
; %bb.2:
	s_and_b32 s0, s3, 0xffff
	s_mul_i32 s1, s10, s0
	s_sub_i32 s1, s2, s1
	s_min_u32 s0, s1, s0
	s_mul_i32 s0, s0, s10
	v_bfe_u32 v0, v0, 20, 10
	v_add_u32_e32 v0, s0, v0
	s_add_i32 s0, s13, -1
	v_cmp_gt_i32_e32 vcc, s0, v2
	v_cmp_lt_i32_e64 s[0:1], 0, v0
	s_add_i32 s2, s14, -1
	s_and_b64 s[0:1], vcc, s[0:1]
	v_cmp_gt_i32_e32 vcc, s2, v0
	s_and_b64 s[0:1], s[0:1], vcc
	s_and_b64 exec, exec, s[0:1]
	s_cbranch_execz .LBB0_4
; %bb.3:
	v_mul_lo_u32 v2, v2, s15
	v_ashrrev_i32_e32 v3, 31, v2
	v_add_co_u32_e32 v2, vcc, v2, v1
	s_load_dwordx4 s[0:3], s[6:7], 0x0
	s_load_dwordx4 s[8:11], s[6:7], 0x20
	s_mul_i32 s6, s15, s13
	v_addc_co_u32_e32 v3, vcc, 0, v3, vcc
	s_mul_hi_i32 s7, s15, s13
	v_mad_u64_u32 v[4:5], s[12:13], s6, v0, v[2:3]
	v_mov_b32_e32 v2, v5
	v_mad_u64_u32 v[0:1], s[12:13], s7, v0, v[2:3]
	v_mov_b32_e32 v5, v0
	v_lshlrev_b64 v[6:7], 3, v[4:5]
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e32 v8, vcc, s2, v6
	s_ashr_i32 s5, s15, 31
	v_addc_co_u32_e32 v9, vcc, v0, v7, vcc
	v_mov_b32_e32 v13, s5
	v_subrev_co_u32_e32 v12, vcc, s15, v4
	v_subb_co_u32_e32 v13, vcc, v5, v13, vcc
	v_lshlrev_b64 v[12:13], 3, v[12:13]
	s_mov_b32 s4, s15
	v_mov_b32_e32 v14, s3
	v_add_co_u32_e32 v12, vcc, s2, v12
	v_addc_co_u32_e32 v13, vcc, v14, v13, vcc
	s_lshl_b64 s[4:5], s[4:5], 3
	v_mov_b32_e32 v15, s5
	v_add_co_u32_e32 v14, vcc, s4, v8
	v_addc_co_u32_e32 v15, vcc, v9, v15, vcc
	v_mov_b32_e32 v16, s7
	v_subrev_co_u32_e32 v4, vcc, s6, v4
	v_subb_co_u32_e32 v5, vcc, v5, v16, vcc
	global_load_dwordx2 v[10:11], v[8:9], off offset:8
	global_load_dwordx4 v[0:3], v[8:9], off offset:-8
	v_lshlrev_b64 v[4:5], 3, v[4:5]
	v_mov_b32_e32 v16, s3
	v_add_co_u32_e32 v4, vcc, s2, v4
	v_addc_co_u32_e32 v5, vcc, v16, v5, vcc
	s_lshl_b64 s[2:3], s[6:7], 3
	v_mov_b32_e32 v16, s3
	v_add_co_u32_e32 v8, vcc, s2, v8
	v_addc_co_u32_e32 v9, vcc, v9, v16, vcc
	global_load_dwordx2 v[16:17], v[12:13], off
	global_load_dwordx2 v[18:19], v[14:15], off
	global_load_dwordx2 v[20:21], v[4:5], off
	global_load_dwordx2 v[22:23], v[8:9], off
	v_mov_b32_e32 v4, s10
	v_mov_b32_e32 v5, s11
	v_mov_b32_e32 v8, s1
	s_waitcnt vmcnt(4)
	v_add_f64 v[0:1], v[0:1], v[10:11]
	s_waitcnt vmcnt(3)
	v_add_f64 v[0:1], v[0:1], v[16:17]
	s_waitcnt vmcnt(2)
	v_add_f64 v[0:1], v[0:1], v[18:19]
	s_waitcnt vmcnt(1)
	v_add_f64 v[0:1], v[0:1], v[20:21]
	s_waitcnt vmcnt(0)
	v_add_f64 v[0:1], v[0:1], v[22:23]
	v_mul_f64 v[0:1], v[0:1], s[8:9]
	v_fmac_f64_e32 v[0:1], v[2:3], v[4:5]
	v_add_co_u32_e32 v2, vcc, s0, v6
	v_addc_co_u32_e32 v3, vcc, v8, v7, vcc
	global_store_dwordx2 v[2:3], v[0:1], off
.LBB0_4:
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z16laplacian_kernelPdPKdiiiidd
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 48
		.amdhsa_user_sgpr_count 8
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr 24
		.amdhsa_next_free_sgpr 17
		.amdhsa_accum_offset 24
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
	.text
.Lfunc_end0:
	.size	_Z16laplacian_kernelPdPKdiiiidd, .Lfunc_end0-_Z16laplacian_kernelPdPKdiiiidd
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 612
; NumSgprs: 19
; NumVgprs: 24
; NumAgprs: 0
; TotalNumVgprs: 24
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 2
; NumSGPRsForWavesPerEU: 19
; NumVGPRsForWavesPerEU: 24
; AccumOffset: 24
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 2
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 5
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.protected	_Z16marching_stencilPfPKfiii ; -- Begin function _Z16marching_stencilPfPKfiii
	.globl	_Z16marching_stencilPfPKfiii
	.p2align	8
	.type	_Z16marching_stencilPfPKfiii,@function
_Z16marching_stencilPfPKfiii:           ; @_Z16marching_stencilPfPKfiii
; %bb.0:
	s_load_dwordx4 s[12:15], s[4:5], 0x10
	s_waitcnt lgkmcnt(0)
	s_cmp_lt_i32 s14, 1
	s_cbranch_scc1 .LBB1_5
; %bb.1:
	v_bfe_u32 v9, v0, 10, 10
	s_mul_i32 s17, s8, s14
	s_load_dwordx4 s[0:3], s[4:5], 0x0
	s_lshl_b32 s16, s6, 6
	v_lshl_add_u32 v30, s7, 3, v9
	s_mul_i32 s4, s17, s13
	v_and_b32_e32 v0, 0x3ff, v0
	s_add_i32 s18, s16, s4
	v_mad_u64_u32 v[10:11], s[4:5], v30, s12, v[0:1]
	v_add_u32_e32 v2, s18, v10
	s_lshl_b32 s4, s13, 2
	v_subrev_u32_e32 v4, s4, v2
	v_ashrrev_i32_e32 v5, 31, v4
	v_lshlrev_b64 v[6:7], 2, v[4:5]
	v_add_u32_e32 v4, s13, v4
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v1, s3
	v_add_co_u32_e32 v12, vcc, s2, v6
	v_ashrrev_i32_e32 v5, 31, v4
	v_addc_co_u32_e32 v13, vcc, v1, v7, vcc
	v_lshlrev_b64 v[6:7], 2, v[4:5]
	v_add_u32_e32 v4, s13, v4
	v_add_co_u32_e32 v14, vcc, s2, v6
	v_ashrrev_i32_e32 v5, 31, v4
	v_addc_co_u32_e32 v15, vcc, v1, v7, vcc
	v_lshlrev_b64 v[4:5], 2, v[4:5]
	v_add_co_u32_e32 v16, vcc, s2, v4
	v_subrev_u32_e32 v4, s13, v2
	v_addc_co_u32_e32 v17, vcc, v1, v5, vcc
	v_ashrrev_i32_e32 v5, 31, v4
	v_lshlrev_b64 v[4:5], 2, v[4:5]
	v_add_co_u32_e32 v20, vcc, s2, v4
	v_ashrrev_i32_e32 v3, 31, v2
	v_addc_co_u32_e32 v21, vcc, v1, v5, vcc
	v_lshlrev_b64 v[22:23], 2, v[2:3]
	s_ashr_i32 s5, s13, 31
	s_mov_b32 s4, s13
	v_add_co_u32_e32 v18, vcc, s2, v22
	s_lshl_b64 s[8:9], s[4:5], 2
	s_add_i32 s4, s13, s13
	v_addc_co_u32_e32 v19, vcc, v1, v23, vcc
	v_add_u32_e32 v2, s4, v2
	v_mov_b32_e32 v1, s9
	v_add_co_u32_e32 v24, vcc, s8, v18
	v_ashrrev_i32_e32 v3, 31, v2
	v_addc_co_u32_e32 v25, vcc, v19, v1, vcc
	v_lshlrev_b64 v[4:5], 2, v[2:3]
	v_add_u32_e32 v2, s13, v2
	v_mov_b32_e32 v1, s3
	v_add_co_u32_e32 v26, vcc, s2, v4
	v_ashrrev_i32_e32 v3, 31, v2
	v_addc_co_u32_e32 v27, vcc, v1, v5, vcc
	v_lshlrev_b64 v[2:3], 2, v[2:3]
	v_add_co_u32_e32 v28, vcc, s2, v2
	v_addc_co_u32_e32 v29, vcc, v1, v3, vcc
	global_load_dword v2, v[14:15], off
	global_load_dword v3, v[16:17], off
	global_load_dword v4, v[20:21], off
	global_load_dword v6, v[24:25], off
	global_load_dword v7, v[26:27], off
	global_load_dword v8, v[28:29], off
	global_load_dword v1, v[12:13], off
	global_load_dword v5, v[18:19], off
	v_lshlrev_b32_e32 v11, 2, v0
	v_lshl_add_u32 v17, v9, 8, v11
	v_cmp_gt_u32_e32 vcc, 4, v9
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, weights@rel32@lo+4
	s_addc_u32 s11, s11, weights@rel32@hi+12
	v_mov_b32_e32 v9, s1
	v_add_co_u32_e64 v20, s[0:1], s0, v22
	v_addc_co_u32_e64 v21, s[0:1], v9, v23, s[0:1]
	s_add_i32 s17, s17, 4
	s_mul_i32 s0, s13, s17
	s_add_i32 s16, s16, s0
	s_load_dwordx4 s[4:7], s[10:11], 0x0
	s_load_dword s15, s[10:11], 0x10
	v_add_u32_e32 v10, s16, v10
	v_ashrrev_i32_e32 v11, 31, v10
	v_add_u32_e32 v23, s18, v0
	v_add_u32_e32 v0, 8, v30
	v_lshlrev_b64 v[10:11], 2, v[10:11]
	v_add_u32_e32 v9, -4, v30
	v_mul_lo_u32 v24, s12, v0
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e64 v25, s[0:1], s2, v10
	v_mul_lo_u32 v22, s12, v9
	v_addc_co_u32_e64 v26, s[0:1], v0, v11, s[0:1]
	s_mov_b64 s[10:11], 0
	s_branch .LBB1_3
.LBB1_2:                                ;   in Loop: Header=BB1_3 Depth=1
	s_or_b64 exec, exec, s[16:17]
	v_mov_b32_e32 v0, s11
	v_add_co_u32_e64 v10, s[0:1], s10, v18
	v_addc_co_u32_e64 v11, s[0:1], v19, v0, s[0:1]
	s_waitcnt lgkmcnt(0)
	s_barrier 
	s_waitcnt lgkmcnt(0)
	global_load_dwordx4 v[28:31], v[10:11], off offset:-16
	global_load_dwordx4 v[32:35], v[10:11], off offset:4
	ds_read2st64_b32 v[36:37], v17 offset0:5 offset1:6
	ds_read2st64_b32 v[38:39], v17 offset0:7 offset1:8
	ds_read2st64_b32 v[40:41], v17 offset0:2 offset1:3
	ds_read2st64_b32 v[42:43], v17 offset1:1
	v_add_co_u32_e64 v44, s[0:1], s10, v20
	v_addc_co_u32_e64 v45, s[0:1], v21, v0, s[0:1]
	v_mov_b32_e32 v10, v3
	v_mov_b32_e32 v9, v2
	s_add_i32 s14, s14, -1
	v_mov_b32_e32 v11, v4
	v_mov_b32_e32 v12, v5
	v_mov_b32_e32 v13, v6
	v_mov_b32_e32 v14, v7
	v_mov_b32_e32 v15, v8
	s_add_u32 s10, s10, s8
	v_add_u32_e32 v23, s13, v23
	s_addc_u32 s11, s11, s9
	s_cmp_eq_u32 s14, 0
	s_waitcnt vmcnt(0)
	v_add_f32_e32 v0, v31, v32
	s_waitcnt lgkmcnt(1)
	v_add_f32_e32 v0, v0, v41
	v_add_f32_e32 v27, v30, v33
	v_add_f32_e32 v0, v0, v36
	v_add_f32_e32 v29, v29, v34
	v_add_f32_e32 v27, v27, v40
	v_add_f32_e32 v0, v4, v0
	v_add_f32_e32 v28, v28, v35
	s_waitcnt lgkmcnt(0)
	v_add_f32_e32 v29, v29, v43
	v_add_f32_e32 v27, v27, v37
	v_add_f32_e32 v0, v6, v0
	v_add_f32_e32 v28, v28, v42
	v_add_f32_e32 v29, v29, v38
	v_add_f32_e32 v3, v3, v27
	v_mul_f32_e32 v0, s5, v0
	v_add_f32_e32 v28, v28, v39
	v_add_f32_e32 v2, v2, v29
	v_add_f32_e32 v3, v7, v3
	v_fmac_f32_e32 v0, s4, v5
	v_add_f32_e32 v1, v1, v28
	v_add_f32_e32 v2, v8, v2
	v_fmac_f32_e32 v0, s6, v3
	v_add_f32_e32 v1, v16, v1
	v_fmac_f32_e32 v0, s7, v2
	v_fmac_f32_e32 v0, s15, v1
	global_store_dword v[44:45], v0, off
	v_pk_mov_b32 v[0:1], v[8:9], v[8:9] op_sel:[0,1]
	v_pk_mov_b32 v[2:3], v[10:11], v[10:11] op_sel:[0,1]
	v_pk_mov_b32 v[4:5], v[12:13], v[12:13] op_sel:[0,1]
	v_pk_mov_b32 v[6:7], v[14:15], v[14:15] op_sel:[0,1]
	v_pk_mov_b32 v[8:9], v[16:17], v[16:17] op_sel:[0,1]
	v_pk_mov_b32 v[10:11], v[18:19], v[18:19] op_sel:[0,1]
	v_pk_mov_b32 v[12:13], v[20:21], v[20:21] op_sel:[0,1]
	v_pk_mov_b32 v[14:15], v[22:23], v[22:23] op_sel:[0,1]
	s_cbranch_scc1 .LBB1_5
.LBB1_3:                                ; =>This Inner Loop Header: Depth=1
	v_mov_b32_e32 v0, s11
	v_add_co_u32_e64 v10, s[0:1], s10, v25
	v_addc_co_u32_e64 v11, s[0:1], v26, v0, s[0:1]
	global_load_dword v16, v[10:11], off
	s_waitcnt vmcnt(0) lgkmcnt(0)
	s_barrier 
	s_waitcnt lgkmcnt(0)
	ds_write_b32 v17, v5 offset:1024
	s_and_saveexec_b64 s[16:17], vcc
	s_cbranch_execz .LBB1_2
; %bb.4:                                ;   in Loop: Header=BB1_3 Depth=1
	v_add_u32_e32 v10, v22, v23
	v_ashrrev_i32_e32 v11, 31, v10
	v_lshlrev_b64 v[10:11], 2, v[10:11]
	v_add_u32_e32 v12, v24, v23
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e64 v10, s[0:1], s2, v10
	v_ashrrev_i32_e32 v13, 31, v12
	v_addc_co_u32_e64 v11, s[0:1], v0, v11, s[0:1]
	v_lshlrev_b64 v[12:13], 2, v[12:13]
	v_add_co_u32_e64 v12, s[0:1], s2, v12
	v_addc_co_u32_e64 v13, s[0:1], v0, v13, s[0:1]
	global_load_dword v0, v[10:11], off
	global_load_dword v9, v[12:13], off
	s_waitcnt vmcnt(0)
	ds_write2st64_b32 v17, v0, v9 offset1:12
	s_branch .LBB1_2
.LBB1_5:
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z16marching_stencilPfPKfiii
		.amdhsa_group_segment_fixed_size 4096
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 28
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 46
		.amdhsa_next_free_sgpr 19
		.amdhsa_accum_offset 48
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
	.text
.Lfunc_end1:
	.size	_Z16marching_stencilPfPKfiii, .Lfunc_end1-_Z16marching_stencilPfPKfiii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 1096
; NumSgprs: 21
; NumVgprs: 46
; NumAgprs: 0
; TotalNumVgprs: 46
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 4096 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 5
; NumSGPRsForWavesPerEU: 21
; NumVGPRsForWavesPerEU: 46
; AccumOffset: 48
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 11
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.protected	weights                 ; @weights
	.type	weights,@object
	.section	.bss,#alloc,#write
	.globl	weights
	.p2align	4
weights:
	.zero	20
	.size	weights, 20

	.ident	"Debian clang version 15.0.6"
	.ident	"Debian clang version 15.0.5"
	.section	".note.GNU-stack"
	.addrsig
	.addrsig_sym weights
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
      - .offset:         24
        .size:           4
        .value_kind:     by_value
      - .offset:         28
        .size:           4
        .value_kind:     by_value
      - .offset:         32
        .size:           8
        .value_kind:     by_value
      - .offset:         40
        .size:           8
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 48
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 1024
    .name:           _Z16laplacian_kernelPdPKdiiiidd
    .private_segment_fixed_size: 0
    .sgpr_count:     19
    .sgpr_spill_count: 0
    .symbol:         _Z16laplacian_kernelPdPKdiiiidd.kd
    .uses_dynamic_stack: false
    .vgpr_count:     24
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
      - .offset:         24
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 4096
    .kernarg_segment_align: 8
    .kernarg_segment_size: 28
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 512
    .name:           _Z16marching_stencilPfPKfiii
    .private_segment_fixed_size: 0
    .sgpr_count:     21
    .sgpr_spill_count: 0
    .symbol:         _Z16marching_stencilPfPKfiii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     46
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
amdhsa.version:
  - 1
  - 1
...

	.end_amdgpu_metadata
