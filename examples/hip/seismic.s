	.text
	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.protected	_Z19compute_fd_x_kernelPfPKfii ; -- Begin function _Z19compute_fd_x_kernelPfPKfii
	.globl	_Z19compute_fd_x_kernelPfPKfii
	.p2align	8
	.type	_Z19compute_fd_x_kernelPfPKfii,@function
_Z19compute_fd_x_kernelPfPKfii:         ; @_Z19compute_fd_x_kernelPfPKfii
; %bb.0:
	s_load_dword s11, s[4:5], 0x4
	s_load_dwordx2 s[0:1], s[4:5], 0xc
	s_load_dwordx2 s[2:3], s[6:7], 0x8
	s_load_dwordx2 s[12:13], s[6:7], 0x10
	v_bfe_u32 v1, v0, 10, 10
	s_waitcnt lgkmcnt(0)
	s_and_b32 s5, s11, 0xffff
	s_lshr_b32 s4, s11, 16
	s_mul_i32 s11, s8, s5
	s_sub_i32 s0, s0, s11
	s_min_u32 s0, s0, s5
	s_mul_i32 s5, s9, s4
	s_sub_i32 s1, s1, s5
	s_min_u32 s1, s1, s4
	s_mul_i32 s1, s1, s9
	v_add_u32_e32 v1, s1, v1
	s_mul_i32 s0, s0, s8
	v_mul_lo_u32 v1, v1, s12
	v_and_b32_e32 v0, 0x3ff, v0
	v_add3_u32 v0, s0, v0, v1
	v_ashrrev_i32_e32 v1, 31, v0
	s_ashr_i32 s4, s13, 31
	v_mov_b32_e32 v2, s10
	v_mad_u64_u32 v[0:1], s[0:1], s13, v2, v[0:1]
	s_mul_i32 s4, s4, s10
	v_add_u32_e32 v1, s4, v1
	v_lshlrev_b64 v[8:9], 2, v[0:1]
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e32 v10, vcc, s2, v8
	v_addc_co_u32_e32 v11, vcc, v0, v9, vcc
	global_load_dwordx4 v[0:3], v[10:11], off offset:-16
	global_load_dwordx4 v[4:7], v[10:11], off
	global_load_dword v12, v[10:11], off offset:16
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+4
	s_addc_u32 s1, s1, weights@rel32@hi+12
	s_load_dwordx2 s[8:9], s[6:7], 0x0
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, weights@rel32@lo+36
	s_addc_u32 s11, s11, weights@rel32@hi+44
	s_load_dwordx8 s[0:7], s[0:1], 0x0
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v10, s9
	s_load_dword s10, s[10:11], 0x0
	s_waitcnt vmcnt(2)
	v_fma_f32 v11, s0, v0, 0
	v_fmac_f32_e32 v11, s1, v1
	v_fmac_f32_e32 v11, s2, v2
	v_fmac_f32_e32 v11, s3, v3
	s_waitcnt vmcnt(1)
	v_fmac_f32_e32 v11, s4, v4
	v_fmac_f32_e32 v11, s5, v5
	v_fmac_f32_e32 v11, s6, v6
	v_fmac_f32_e32 v11, s7, v7
	v_add_co_u32_e32 v0, vcc, s8, v8
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fmac_f32_e32 v11, s10, v12
	v_addc_co_u32_e32 v1, vcc, v10, v9, vcc
	global_store_dword v[0:1], v11, off glc slc
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z19compute_fd_x_kernelPfPKfii
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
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
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 13
		.amdhsa_next_free_sgpr 14
		.amdhsa_accum_offset 16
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
	.size	_Z19compute_fd_x_kernelPfPKfii, .Lfunc_end0-_Z19compute_fd_x_kernelPfPKfii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 340
; NumSgprs: 16
; NumVgprs: 13
; NumAgprs: 0
; TotalNumVgprs: 13
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 1
; VGPRBlocks: 1
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 13
; AccumOffset: 16
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 3
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.protected	_Z19compute_fd_y_kernelPfPKfii ; -- Begin function _Z19compute_fd_y_kernelPfPKfii
	.globl	_Z19compute_fd_y_kernelPfPKfii
	.p2align	8
	.type	_Z19compute_fd_y_kernelPfPKfii,@function
_Z19compute_fd_y_kernelPfPKfii:         ; @_Z19compute_fd_y_kernelPfPKfii
; %bb.0:
	s_load_dword s11, s[4:5], 0x4
	s_load_dwordx2 s[0:1], s[4:5], 0xc
	s_load_dwordx2 s[2:3], s[6:7], 0x8
	s_load_dwordx2 s[12:13], s[6:7], 0x10
	v_bfe_u32 v1, v0, 10, 10
	s_waitcnt lgkmcnt(0)
	s_and_b32 s5, s11, 0xffff
	s_lshr_b32 s4, s11, 16
	s_mul_i32 s11, s8, s5
	s_sub_i32 s0, s0, s11
	s_min_u32 s0, s0, s5
	s_mul_i32 s5, s9, s4
	s_sub_i32 s1, s1, s5
	s_min_u32 s1, s1, s4
	s_mul_i32 s1, s1, s9
	v_add_u32_e32 v1, s1, v1
	s_mul_i32 s0, s0, s8
	v_mul_lo_u32 v1, v1, s12
	v_and_b32_e32 v0, 0x3ff, v0
	v_add3_u32 v0, s0, v0, v1
	v_ashrrev_i32_e32 v1, 31, v0
	s_ashr_i32 s4, s13, 31
	v_mov_b32_e32 v2, s10
	v_mad_u64_u32 v[0:1], s[0:1], s13, v2, v[0:1]
	s_mul_i32 s4, s4, s10
	v_add_u32_e32 v1, s4, v1
	s_lshl_b32 s0, s12, 2
	v_lshlrev_b64 v[0:1], 2, v[0:1]
	s_sub_i32 s0, 0, s0
	v_mov_b32_e32 v3, s3
	v_add_co_u32_e32 v2, vcc, s2, v0
	s_ashr_i32 s1, s0, 31
	v_addc_co_u32_e32 v3, vcc, v3, v1, vcc
	s_lshl_b64 s[0:1], s[0:1], 2
	v_mov_b32_e32 v5, s1
	v_add_co_u32_e32 v4, vcc, s0, v2
	s_ashr_i32 s13, s12, 31
	v_addc_co_u32_e32 v5, vcc, v3, v5, vcc
	s_lshl_b64 s[0:1], s[12:13], 2
	v_mov_b32_e32 v14, s1
	v_add_co_u32_e32 v6, vcc, s0, v4
	v_addc_co_u32_e32 v7, vcc, v5, v14, vcc
	s_sub_i32 s2, 0, s12
	v_add_co_u32_e32 v8, vcc, s0, v6
	s_ashr_i32 s3, s2, 31
	v_addc_co_u32_e32 v9, vcc, v7, v14, vcc
	s_lshl_b64 s[2:3], s[2:3], 2
	v_mov_b32_e32 v11, s3
	v_add_co_u32_e32 v10, vcc, s2, v2
	v_addc_co_u32_e32 v11, vcc, v3, v11, vcc
	global_load_dword v15, v[2:3], off
	v_mad_i64_i32 v[2:3], s[2:3], s12, 12, v[8:9]
	v_add_co_u32_e32 v12, vcc, s0, v2
	v_addc_co_u32_e32 v13, vcc, v3, v14, vcc
	global_load_dword v16, v[4:5], off
	global_load_dword v17, v[6:7], off
	global_load_dword v18, v[8:9], off
	global_load_dword v19, v[10:11], off
	global_load_dword v20, v[2:3], off
	global_load_dword v21, v[12:13], off
	v_add_co_u32_e32 v2, vcc, s0, v12
	v_addc_co_u32_e32 v3, vcc, v13, v14, vcc
	global_load_dword v4, v[2:3], off
	v_add_co_u32_e32 v2, vcc, s0, v2
	v_addc_co_u32_e32 v3, vcc, v3, v14, vcc
	global_load_dword v2, v[2:3], off
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+40
	s_addc_u32 s1, s1, weights@rel32@hi+48
	s_load_dwordx2 s[8:9], s[6:7], 0x0
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, weights@rel32@lo+72
	s_addc_u32 s11, s11, weights@rel32@hi+80
	s_load_dwordx8 s[0:7], s[0:1], 0x0
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v3, s9
	s_load_dword s10, s[10:11], 0x0
	v_add_co_u32_e32 v0, vcc, s8, v0
	v_addc_co_u32_e32 v1, vcc, v3, v1, vcc
	s_waitcnt vmcnt(7)
	v_fma_f32 v5, s0, v16, 0
	s_waitcnt vmcnt(6)
	v_fmac_f32_e32 v5, s1, v17
	s_waitcnt vmcnt(5)
	v_fmac_f32_e32 v5, s2, v18
	s_waitcnt vmcnt(4)
	v_fmac_f32_e32 v5, s3, v19
	v_fmac_f32_e32 v5, s4, v15
	s_waitcnt vmcnt(3)
	v_fmac_f32_e32 v5, s5, v20
	s_waitcnt vmcnt(2)
	v_fmac_f32_e32 v5, s6, v21
	s_waitcnt vmcnt(1)
	v_fmac_f32_e32 v5, s7, v4
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fmac_f32_e32 v5, s10, v2
	global_store_dword v[0:1], v5, off glc slc
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z19compute_fd_y_kernelPfPKfii
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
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
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 22
		.amdhsa_next_free_sgpr 14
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
.Lfunc_end1:
	.size	_Z19compute_fd_y_kernelPfPKfii, .Lfunc_end1-_Z19compute_fd_y_kernelPfPKfii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 524
; NumSgprs: 16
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
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 22
; AccumOffset: 24
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 5
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.protected	_Z19compute_fd_z_kernelPfPKfii ; -- Begin function _Z19compute_fd_z_kernelPfPKfii
	.globl	_Z19compute_fd_z_kernelPfPKfii
	.p2align	8
	.type	_Z19compute_fd_z_kernelPfPKfii,@function
_Z19compute_fd_z_kernelPfPKfii:         ; @_Z19compute_fd_z_kernelPfPKfii
; %bb.0:
	s_load_dword s11, s[4:5], 0x4
	s_load_dwordx2 s[0:1], s[4:5], 0xc
	s_load_dwordx2 s[2:3], s[6:7], 0x8
	s_load_dwordx2 s[12:13], s[6:7], 0x10
	v_bfe_u32 v1, v0, 10, 10
	s_waitcnt lgkmcnt(0)
	s_and_b32 s5, s11, 0xffff
	s_lshr_b32 s4, s11, 16
	s_mul_i32 s11, s8, s5
	s_sub_i32 s0, s0, s11
	s_min_u32 s0, s0, s5
	s_mul_i32 s5, s9, s4
	s_sub_i32 s1, s1, s5
	s_min_u32 s1, s1, s4
	s_mul_i32 s1, s1, s9
	v_add_u32_e32 v1, s1, v1
	s_mul_i32 s0, s0, s8
	v_mul_lo_u32 v1, v1, s12
	v_and_b32_e32 v0, 0x3ff, v0
	v_add3_u32 v0, s0, v0, v1
	v_ashrrev_i32_e32 v1, 31, v0
	v_mov_b32_e32 v2, s10
	s_ashr_i32 s1, s13, 31
	v_mad_u64_u32 v[0:1], s[4:5], s13, v2, v[0:1]
	s_mul_i32 s4, s1, s10
	v_add_u32_e32 v1, s4, v1
	v_lshlrev_b64 v[0:1], 2, v[0:1]
	v_add_co_u32_e32 v2, vcc, s2, v0
	s_lshl_b32 s2, s13, 2
	s_sub_i32 s2, 0, s2
	v_mov_b32_e32 v3, s3
	s_ashr_i32 s3, s2, 31
	v_addc_co_u32_e32 v3, vcc, v3, v1, vcc
	s_lshl_b64 s[2:3], s[2:3], 2
	s_mov_b32 s0, s13
	v_mov_b32_e32 v5, s3
	v_add_co_u32_e32 v4, vcc, s2, v2
	v_addc_co_u32_e32 v5, vcc, v3, v5, vcc
	s_lshl_b64 s[0:1], s[0:1], 2
	v_mov_b32_e32 v14, s1
	v_add_co_u32_e32 v6, vcc, s0, v4
	v_addc_co_u32_e32 v7, vcc, v5, v14, vcc
	s_sub_i32 s2, 0, s13
	v_add_co_u32_e32 v8, vcc, s0, v6
	s_ashr_i32 s3, s2, 31
	v_addc_co_u32_e32 v9, vcc, v7, v14, vcc
	s_lshl_b64 s[2:3], s[2:3], 2
	v_mov_b32_e32 v11, s3
	v_add_co_u32_e32 v10, vcc, s2, v2
	v_addc_co_u32_e32 v11, vcc, v3, v11, vcc
	global_load_dword v15, v[2:3], off
	v_mad_i64_i32 v[2:3], s[2:3], s13, 12, v[8:9]
	v_add_co_u32_e32 v12, vcc, s0, v2
	v_addc_co_u32_e32 v13, vcc, v3, v14, vcc
	global_load_dword v16, v[4:5], off
	global_load_dword v17, v[6:7], off
	global_load_dword v18, v[8:9], off
	global_load_dword v19, v[10:11], off
	global_load_dword v20, v[2:3], off
	global_load_dword v21, v[12:13], off
	v_add_co_u32_e32 v2, vcc, s0, v12
	v_addc_co_u32_e32 v3, vcc, v13, v14, vcc
	global_load_dword v4, v[2:3], off
	v_add_co_u32_e32 v2, vcc, s0, v2
	v_addc_co_u32_e32 v3, vcc, v3, v14, vcc
	global_load_dword v2, v[2:3], off
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+76
	s_addc_u32 s1, s1, weights@rel32@hi+84
	s_load_dwordx2 s[8:9], s[6:7], 0x0
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, weights@rel32@lo+108
	s_addc_u32 s11, s11, weights@rel32@hi+116
	s_load_dwordx8 s[0:7], s[0:1], 0x0
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v3, s9
	s_load_dword s10, s[10:11], 0x0
	v_add_co_u32_e32 v0, vcc, s8, v0
	v_addc_co_u32_e32 v1, vcc, v3, v1, vcc
	s_waitcnt vmcnt(7)
	v_fma_f32 v5, s0, v16, 0
	s_waitcnt vmcnt(6)
	v_fmac_f32_e32 v5, s1, v17
	s_waitcnt vmcnt(5)
	v_fmac_f32_e32 v5, s2, v18
	s_waitcnt vmcnt(4)
	v_fmac_f32_e32 v5, s3, v19
	v_fmac_f32_e32 v5, s4, v15
	s_waitcnt vmcnt(3)
	v_fmac_f32_e32 v5, s5, v20
	s_waitcnt vmcnt(2)
	v_fmac_f32_e32 v5, s6, v21
	s_waitcnt vmcnt(1)
	v_fmac_f32_e32 v5, s7, v4
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_fmac_f32_e32 v5, s10, v2
	global_store_dword v[0:1], v5, off glc slc
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z19compute_fd_z_kernelPfPKfii
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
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
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 22
		.amdhsa_next_free_sgpr 14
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
.Lfunc_end2:
	.size	_Z19compute_fd_z_kernelPfPKfii, .Lfunc_end2-_Z19compute_fd_z_kernelPfPKfii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 524
; NumSgprs: 16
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
; NumSGPRsForWavesPerEU: 16
; NumVGPRsForWavesPerEU: 22
; AccumOffset: 24
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 5
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.protected	_Z20compute_fd_xy_kernelPfPKfii ; -- Begin function _Z20compute_fd_xy_kernelPfPKfii
	.globl	_Z20compute_fd_xy_kernelPfPKfii
	.p2align	8
	.type	_Z20compute_fd_xy_kernelPfPKfii,@function
_Z20compute_fd_xy_kernelPfPKfii:        ; @_Z20compute_fd_xy_kernelPfPKfii
; %bb.0:
	s_load_dword s11, s[4:5], 0x4
	s_load_dwordx2 s[2:3], s[4:5], 0xc
	s_load_dwordx2 s[12:13], s[6:7], 0x8
	s_load_dwordx2 s[0:1], s[6:7], 0x10
	v_bfe_u32 v1, v0, 10, 10
	s_waitcnt lgkmcnt(0)
	s_and_b32 s5, s11, 0xffff
	s_lshr_b32 s4, s11, 16
	s_mul_i32 s11, s8, s5
	s_sub_i32 s2, s2, s11
	s_min_u32 s2, s2, s5
	s_mul_i32 s5, s9, s4
	s_sub_i32 s3, s3, s5
	s_min_u32 s3, s3, s4
	s_mul_i32 s3, s3, s9
	v_add_u32_e32 v1, s3, v1
	s_mul_i32 s2, s2, s8
	v_mul_lo_u32 v1, v1, s0
	v_and_b32_e32 v0, 0x3ff, v0
	v_add3_u32 v0, s2, v0, v1
	v_ashrrev_i32_e32 v1, 31, v0
	s_ashr_i32 s4, s1, 31
	v_mov_b32_e32 v2, s10
	v_mad_u64_u32 v[0:1], s[2:3], s1, v2, v[0:1]
	s_mul_i32 s4, s4, s10
	v_add_u32_e32 v1, s4, v1
	s_lshl_b32 s1, s0, 2
	v_lshlrev_b64 v[8:9], 2, v[0:1]
	s_sub_i32 s2, 0, s1
	v_mov_b32_e32 v0, s13
	v_add_co_u32_e32 v10, vcc, s12, v8
	s_ashr_i32 s3, s2, 31
	v_addc_co_u32_e32 v11, vcc, v0, v9, vcc
	s_lshl_b64 s[2:3], s[2:3], 2
	v_mov_b32_e32 v13, s3
	v_add_co_u32_e32 v12, vcc, s2, v10
	s_ashr_i32 s1, s0, 31
	v_addc_co_u32_e32 v13, vcc, v11, v13, vcc
	s_lshl_b64 s[2:3], s[0:1], 2
	v_mov_b32_e32 v23, s3
	v_add_co_u32_e32 v14, vcc, s2, v12
	v_addc_co_u32_e32 v15, vcc, v13, v23, vcc
	s_sub_i32 s4, 0, s0
	v_add_co_u32_e32 v16, vcc, s2, v14
	s_ashr_i32 s5, s4, 31
	global_load_dword v22, v[10:11], off offset:16
	global_load_dwordx4 v[0:3], v[10:11], off
	global_load_dwordx4 v[4:7], v[10:11], off offset:-16
	v_addc_co_u32_e32 v17, vcc, v15, v23, vcc
	s_lshl_b64 s[4:5], s[4:5], 2
	v_mov_b32_e32 v18, s5
	v_add_co_u32_e32 v10, vcc, s4, v10
	v_addc_co_u32_e32 v11, vcc, v11, v18, vcc
	v_mad_i64_i32 v[18:19], s[0:1], s0, 12, v[16:17]
	v_add_co_u32_e32 v20, vcc, s2, v18
	v_addc_co_u32_e32 v21, vcc, v19, v23, vcc
	global_load_dword v24, v[12:13], off
	global_load_dword v25, v[14:15], off
	global_load_dword v26, v[16:17], off
	global_load_dword v27, v[10:11], off
	global_load_dword v28, v[18:19], off
	global_load_dword v29, v[20:21], off
	v_add_co_u32_e32 v10, vcc, s2, v20
	v_addc_co_u32_e32 v11, vcc, v21, v23, vcc
	global_load_dword v12, v[10:11], off
	v_add_co_u32_e32 v10, vcc, s2, v10
	v_addc_co_u32_e32 v11, vcc, v11, v23, vcc
	global_load_dword v10, v[10:11], off
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+4
	s_addc_u32 s1, s1, weights@rel32@hi+12
	s_load_dwordx16 s[8:23], s[0:1], 0x0
	s_load_dwordx2 s[2:3], s[6:7], 0x0
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+68
	s_addc_u32 s1, s1, weights@rel32@hi+76
	s_load_dwordx2 s[0:1], s[0:1], 0x0
	s_waitcnt vmcnt(8) lgkmcnt(0)
	v_fma_f32 v4, s8, v4, 0
	v_fmac_f32_e32 v4, s9, v5
	v_fmac_f32_e32 v4, s10, v6
	v_fmac_f32_e32 v4, s11, v7
	v_fmac_f32_e32 v4, s12, v0
	v_fmac_f32_e32 v4, s13, v1
	v_fmac_f32_e32 v4, s14, v2
	v_fmac_f32_e32 v4, s15, v3
	v_fmac_f32_e32 v4, s16, v22
	v_mov_b32_e32 v1, s3
	s_waitcnt vmcnt(7)
	v_fma_f32 v5, s17, v24, 0
	s_waitcnt vmcnt(6)
	v_fmac_f32_e32 v5, s18, v25
	s_waitcnt vmcnt(5)
	v_fmac_f32_e32 v5, s19, v26
	s_waitcnt vmcnt(4)
	v_fmac_f32_e32 v5, s20, v27
	v_fmac_f32_e32 v5, s21, v0
	s_waitcnt vmcnt(3)
	v_fmac_f32_e32 v5, s22, v28
	s_waitcnt vmcnt(2)
	v_fmac_f32_e32 v5, s23, v29
	v_add_co_u32_e32 v0, vcc, s2, v8
	v_addc_co_u32_e32 v1, vcc, v1, v9, vcc
	s_waitcnt vmcnt(1)
	v_fmac_f32_e32 v5, s0, v12
	s_waitcnt vmcnt(0)
	v_fmac_f32_e32 v5, s1, v10
	v_add_f32_e32 v2, v4, v5
	global_store_dword v[0:1], v2, off glc slc
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z20compute_fd_xy_kernelPfPKfii
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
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
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 30
		.amdhsa_next_free_sgpr 24
		.amdhsa_accum_offset 32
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
.Lfunc_end3:
	.size	_Z20compute_fd_xy_kernelPfPKfii, .Lfunc_end3-_Z20compute_fd_xy_kernelPfPKfii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 588
; NumSgprs: 26
; NumVgprs: 30
; NumAgprs: 0
; TotalNumVgprs: 30
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 3
; VGPRBlocks: 3
; NumSGPRsForWavesPerEU: 26
; NumVGPRsForWavesPerEU: 30
; AccumOffset: 32
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 7
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.protected	_Z24compute_fd_xy_lds_kernelPfPKfii ; -- Begin function _Z24compute_fd_xy_lds_kernelPfPKfii
	.globl	_Z24compute_fd_xy_lds_kernelPfPKfii
	.p2align	8
	.type	_Z24compute_fd_xy_lds_kernelPfPKfii,@function
_Z24compute_fd_xy_lds_kernelPfPKfii:    ; @_Z24compute_fd_xy_lds_kernelPfPKfii
; %bb.0:
	s_load_dword s11, s[4:5], 0x4
	s_load_dwordx2 s[0:1], s[4:5], 0xc
	s_load_dwordx2 s[2:3], s[6:7], 0x8
	s_load_dwordx2 s[12:13], s[6:7], 0x10
	v_bfe_u32 v14, v0, 10, 10
	s_waitcnt lgkmcnt(0)
	s_and_b32 s5, s11, 0xffff
	s_lshr_b32 s4, s11, 16
	s_mul_i32 s11, s8, s5
	s_sub_i32 s0, s0, s11
	s_min_u32 s0, s0, s5
	s_mul_i32 s5, s9, s4
	s_sub_i32 s1, s1, s5
	s_min_u32 s1, s1, s4
	s_mul_i32 s1, s1, s9
	v_add_u32_e32 v1, s1, v14
	s_mul_i32 s0, s0, s8
	v_mul_lo_u32 v1, v1, s12
	v_and_b32_e32 v15, 0x3ff, v0
	v_add3_u32 v0, s0, v15, v1
	v_ashrrev_i32_e32 v1, 31, v0
	s_ashr_i32 s4, s13, 31
	v_mov_b32_e32 v2, s10
	v_mad_u64_u32 v[0:1], s[0:1], s13, v2, v[0:1]
	s_mul_i32 s4, s4, s10
	v_add_u32_e32 v1, s4, v1
	s_lshl_b32 s0, s12, 2
	v_lshlrev_b64 v[8:9], 2, v[0:1]
	s_sub_i32 s0, 0, s0
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e32 v10, vcc, s2, v8
	s_ashr_i32 s1, s0, 31
	v_addc_co_u32_e32 v11, vcc, v0, v9, vcc
	s_lshl_b64 s[0:1], s[0:1], 2
	global_load_dwordx4 v[0:3], v[10:11], off
	global_load_dwordx4 v[4:7], v[10:11], off offset:-16
	v_mov_b32_e32 v13, s1
	v_add_co_u32_e32 v12, vcc, s0, v10
	s_ashr_i32 s13, s12, 31
	v_addc_co_u32_e32 v13, vcc, v11, v13, vcc
	s_lshl_b64 s[0:1], s[12:13], 5
	global_load_dword v16, v[12:13], off
	v_mov_b32_e32 v17, s1
	v_add_co_u32_e32 v12, vcc, s0, v12
	v_addc_co_u32_e32 v13, vcc, v13, v17, vcc
	global_load_dword v17, v[12:13], off
	global_load_dword v18, v[10:11], off offset:16
	s_getpc_b64 s[18:19]
	s_add_u32 s18, s18, weights@rel32@lo+4
	s_addc_u32 s19, s19, weights@rel32@hi+12
	s_getpc_b64 s[20:21]
	s_add_u32 s20, s20, weights@rel32@lo+68
	s_addc_u32 s21, s21, weights@rel32@hi+76
	s_load_dwordx2 s[16:17], s[6:7], 0x0
	s_nop 0
	s_load_dwordx16 s[0:15], s[18:19], 0x0
	s_load_dwordx2 s[22:23], s[20:21], 0x0
	v_lshlrev_b32_e32 v10, 2, v15
	v_lshl_add_u32 v19, v14, 8, v10
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v20, s17
	s_waitcnt vmcnt(3)
	v_fma_f32 v21, s0, v4, 0
	v_fmac_f32_e32 v21, s1, v5
	v_fmac_f32_e32 v21, s2, v6
	v_fmac_f32_e32 v21, s3, v7
	v_fmac_f32_e32 v21, s4, v0
	v_fmac_f32_e32 v21, s5, v1
	v_fmac_f32_e32 v21, s6, v2
	v_fmac_f32_e32 v21, s7, v3
	s_waitcnt vmcnt(2)
	ds_write2st64_b32 v19, v16, v0 offset1:4
	s_waitcnt vmcnt(1)
	ds_write_b32 v19, v17 offset:2048
	s_waitcnt vmcnt(0) lgkmcnt(0)
	s_barrier 
	s_waitcnt lgkmcnt(0)
	ds_read2st64_b32 v[4:5], v19 offset1:1
	ds_read2st64_b32 v[10:11], v19 offset0:2 offset1:3
	ds_read2st64_b32 v[12:13], v19 offset0:4 offset1:5
	ds_read2st64_b32 v[14:15], v19 offset0:6 offset1:7
	ds_read_b32 v6, v19 offset:2048
	s_waitcnt lgkmcnt(4)
	v_fma_f32 v0, s9, v4, 0
	v_fmac_f32_e32 v0, s10, v5
	s_waitcnt lgkmcnt(3)
	v_fmac_f32_e32 v0, s11, v10
	v_fmac_f32_e32 v0, s12, v11
	s_waitcnt lgkmcnt(2)
	v_fmac_f32_e32 v0, s13, v12
	v_fmac_f32_e32 v0, s14, v13
	s_waitcnt lgkmcnt(1)
	v_fmac_f32_e32 v0, s15, v14
	v_fmac_f32_e32 v0, s22, v15
	v_fmac_f32_e32 v21, s8, v18
	s_waitcnt lgkmcnt(0)
	v_fmac_f32_e32 v0, s23, v6
	v_add_f32_e32 v2, v21, v0
	v_add_co_u32_e32 v0, vcc, s16, v8
	v_addc_co_u32_e32 v1, vcc, v20, v9, vcc
	global_store_dword v[0:1], v2, off glc slc
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z24compute_fd_xy_lds_kernelPfPKfii
		.amdhsa_group_segment_fixed_size 3072
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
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
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 22
		.amdhsa_next_free_sgpr 24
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
.Lfunc_end4:
	.size	_Z24compute_fd_xy_lds_kernelPfPKfii, .Lfunc_end4-_Z24compute_fd_xy_lds_kernelPfPKfii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 556
; NumSgprs: 26
; NumVgprs: 22
; NumAgprs: 0
; TotalNumVgprs: 22
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 3072 bytes/workgroup (compile time only)
; SGPRBlocks: 3
; VGPRBlocks: 2
; NumSGPRsForWavesPerEU: 26
; NumVGPRsForWavesPerEU: 22
; AccumOffset: 24
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 5
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.protected	_Z28compute_fd_xy_lds_vec_kernelPfPKfii ; -- Begin function _Z28compute_fd_xy_lds_vec_kernelPfPKfii
	.globl	_Z28compute_fd_xy_lds_vec_kernelPfPKfii
	.p2align	8
	.type	_Z28compute_fd_xy_lds_vec_kernelPfPKfii,@function
_Z28compute_fd_xy_lds_vec_kernelPfPKfii: ; @_Z28compute_fd_xy_lds_vec_kernelPfPKfii
; %bb.0:
	s_load_dword s11, s[4:5], 0x4
	s_load_dwordx2 s[2:3], s[4:5], 0xc
	s_load_dwordx2 s[12:13], s[6:7], 0x8
	s_load_dwordx2 s[0:1], s[6:7], 0x10
	v_and_b32_e32 v22, 0x3ff, v0
	s_waitcnt lgkmcnt(0)
	s_and_b32 s5, s11, 0xffff
	s_lshr_b32 s4, s11, 16
	s_mul_i32 s11, s8, s5
	s_sub_i32 s2, s2, s11
	s_min_u32 s2, s2, s5
	s_mul_i32 s2, s2, s8
	v_add_u32_e32 v1, s2, v22
	s_mul_i32 s2, s9, s4
	s_sub_i32 s2, s3, s2
	s_min_u32 s2, s2, s4
	s_mul_i32 s2, s2, s9
	v_bfe_u32 v23, v0, 10, 10
	v_add_u32_e32 v0, s2, v23
	v_mul_lo_u32 v0, v0, s0
	v_lshl_add_u32 v0, v1, 2, v0
	v_ashrrev_i32_e32 v1, 31, v0
	s_ashr_i32 s4, s1, 31
	v_mov_b32_e32 v2, s10
	v_mad_u64_u32 v[0:1], s[2:3], s1, v2, v[0:1]
	s_mul_i32 s4, s4, s10
	v_add_u32_e32 v1, s4, v1
	s_ashr_i32 s1, s0, 31
	v_lshlrev_b64 v[20:21], 2, v[0:1]
	s_lshr_b32 s1, s1, 30
	v_mov_b32_e32 v0, s13
	v_add_co_u32_e32 v12, vcc, s12, v20
	s_add_i32 s1, s0, s1
	v_addc_co_u32_e32 v13, vcc, v0, v21, vcc
	s_ashr_i32 s0, s1, 2
	s_and_b32 s1, s1, -4
	global_load_dwordx4 v[0:3], v[12:13], off offset:16
	global_load_dwordx4 v[4:7], v[12:13], off offset:-16
	global_load_dwordx4 v[8:11], v[12:13], off
	s_sub_i32 s2, 0, s1
	s_ashr_i32 s3, s2, 31
	s_lshl_b64 s[2:3], s[2:3], 4
	v_mov_b32_e32 v14, s3
	v_add_co_u32_e32 v16, vcc, s2, v12
	s_ashr_i32 s1, s0, 31
	v_addc_co_u32_e32 v17, vcc, v13, v14, vcc
	s_lshl_b64 s[0:1], s[0:1], 7
	global_load_dwordx4 v[12:15], v[16:17], off
	v_mov_b32_e32 v18, s1
	v_add_co_u32_e32 v16, vcc, s0, v16
	v_addc_co_u32_e32 v17, vcc, v17, v18, vcc
	global_load_dwordx4 v[16:19], v[16:17], off
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, weights@rel32@lo+36
	s_addc_u32 s11, s11, weights@rel32@hi+44
	s_getpc_b64 s[0:1]
	s_add_u32 s0, s0, weights@rel32@lo+4
	s_addc_u32 s1, s1, weights@rel32@hi+12
	s_load_dwordx2 s[8:9], s[6:7], 0x0
	v_lshlrev_b32_e32 v22, 4, v22
	s_load_dwordx8 s[0:7], s[0:1], 0x0
	v_lshl_add_u32 v34, v23, 10, v22
	s_load_dword s10, s[10:11], 0x0
	s_getpc_b64 s[12:13]
	s_add_u32 s12, s12, weights@rel32@lo+40
	s_addc_u32 s13, s13, weights@rel32@hi+48
	s_waitcnt lgkmcnt(0)
	s_mov_b32 s14, s3
	s_mov_b32 s16, s5
	s_mov_b32 s18, s7
	s_waitcnt vmcnt(4)
	v_mov_b32_e32 v29, v0
	s_waitcnt vmcnt(3)
	v_pk_fma_f32 v[22:23], s[0:1], v[4:5], 0 op_sel_hi:[0,1,0]
	v_mov_b32_e32 v4, v5
	v_mov_b32_e32 v5, v6
	v_mov_b32_e32 v24, v7
	s_waitcnt vmcnt(2)
	v_mov_b32_e32 v25, v8
	v_pk_fma_f32 v[30:31], s[0:1], v[6:7], 0 op_sel_hi:[0,1,0]
	v_pk_fma_f32 v[4:5], s[0:1], v[4:5], v[22:23] op_sel:[1,0,0]
	v_pk_fma_f32 v[22:23], s[0:1], v[24:25], v[30:31] op_sel:[1,0,0]
	v_pk_fma_f32 v[4:5], s[2:3], v[6:7], v[4:5] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v26, v9
	v_mov_b32_e32 v27, v10
	v_pk_fma_f32 v[6:7], s[2:3], v[8:9], v[22:23] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[4:5], s[14:15], v[24:25], v[4:5] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[6:7], s[14:15], v[26:27], v[6:7] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[4:5], s[4:5], v[8:9], v[4:5] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v28, v11
	v_pk_fma_f32 v[6:7], s[4:5], v[10:11], v[6:7] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[4:5], s[16:17], v[26:27], v[4:5] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[6:7], s[16:17], v[28:29], v[6:7] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[4:5], s[6:7], v[10:11], v[4:5] op_sel_hi:[0,1,1]
	v_mov_b32_e32 v32, v1
	v_mov_b32_e32 v33, v2
	v_pk_fma_f32 v[6:7], s[6:7], v[0:1], v[6:7] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[4:5], s[18:19], v[28:29], v[4:5] op_sel_hi:[0,1,1]
	ds_write_b128 v34, v[8:11] offset:4096
	s_waitcnt vmcnt(1)
	ds_write_b128 v34, v[12:15]
	s_waitcnt vmcnt(0)
	ds_write_b128 v34, v[16:19] offset:8192
	s_waitcnt lgkmcnt(0)
	s_barrier 
	s_waitcnt lgkmcnt(0)
	v_pk_fma_f32 v[8:9], s[18:19], v[32:33], v[6:7] op_sel_hi:[0,1,1]
	v_pk_fma_f32 v[10:11], s[10:11], v[0:1], v[4:5] op_sel_hi:[0,1,1]
	s_load_dwordx8 s[0:7], s[12:13], 0x0
	ds_read_b128 v[4:7], v34
	v_pk_fma_f32 v[12:13], s[10:11], v[2:3], v[8:9] op_sel_hi:[0,1,1]
	ds_read_b128 v[0:3], v34 offset:1024
	s_getpc_b64 s[10:11]
	s_add_u32 s10, s10, weights@rel32@lo+72
	s_addc_u32 s11, s11, weights@rel32@hi+80
	s_load_dword s10, s[10:11], 0x0
	s_waitcnt lgkmcnt(0)
	v_pk_fma_f32 v[14:15], v[6:7], s[0:1], 0 op_sel_hi:[1,0,0]
	ds_read_b128 v[6:9], v34 offset:2048
	v_pk_fma_f32 v[4:5], v[4:5], s[0:1], 0 op_sel_hi:[1,0,0]
	v_pk_fma_f32 v[14:15], v[2:3], s[0:1], v[14:15] op_sel:[0,1,0]
	v_pk_fma_f32 v[4:5], v[0:1], s[0:1], v[4:5] op_sel:[0,1,0]
	ds_read_b128 v[0:3], v34 offset:3072
	s_waitcnt lgkmcnt(1)
	v_pk_fma_f32 v[8:9], v[8:9], s[2:3], v[14:15] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[14:15], v[6:7], s[2:3], v[4:5] op_sel_hi:[1,0,1]
	ds_read_b128 v[4:7], v34 offset:4096
	s_mov_b32 s0, s3
	s_waitcnt lgkmcnt(1)
	v_pk_fma_f32 v[8:9], v[2:3], s[0:1], v[8:9] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[14:15], v[0:1], s[0:1], v[14:15] op_sel_hi:[1,0,1]
	ds_read_b128 v[0:3], v34 offset:5120
	s_waitcnt lgkmcnt(1)
	v_pk_fma_f32 v[8:9], v[6:7], s[4:5], v[8:9] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[14:15], v[4:5], s[4:5], v[14:15] op_sel_hi:[1,0,1]
	ds_read_b128 v[4:7], v34 offset:6144
	s_mov_b32 s0, s5
	s_waitcnt lgkmcnt(1)
	v_pk_fma_f32 v[8:9], v[2:3], s[0:1], v[8:9] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[14:15], v[0:1], s[0:1], v[14:15] op_sel_hi:[1,0,1]
	ds_read_b128 v[0:3], v34 offset:7168
	s_waitcnt lgkmcnt(1)
	v_pk_fma_f32 v[16:17], v[6:7], s[6:7], v[8:9] op_sel_hi:[1,0,1]
	ds_read_b128 v[6:9], v34 offset:8192
	v_pk_fma_f32 v[4:5], v[4:5], s[6:7], v[14:15] op_sel_hi:[1,0,1]
	s_mov_b32 s0, s7
	s_waitcnt lgkmcnt(1)
	v_pk_fma_f32 v[2:3], v[2:3], s[0:1], v[16:17] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[0:1], v[0:1], s[0:1], v[4:5] op_sel_hi:[1,0,1]
	s_waitcnt lgkmcnt(0)
	v_pk_fma_f32 v[2:3], v[8:9], s[10:11], v[2:3] op_sel_hi:[1,0,1]
	v_pk_fma_f32 v[0:1], v[6:7], s[10:11], v[0:1] op_sel_hi:[1,0,1]
	v_mov_b32_e32 v5, s9
	v_add_co_u32_e32 v4, vcc, s8, v20
	v_pk_add_f32 v[0:1], v[10:11], v[0:1]
	v_pk_add_f32 v[2:3], v[12:13], v[2:3]
	v_addc_co_u32_e32 v5, vcc, v5, v21, vcc
	global_store_dwordx4 v[4:5], v[0:3], off glc slc
	s_endpgm
	.section	.rodata,#alloc
	.p2align	6
	.amdhsa_kernel _Z28compute_fd_xy_lds_vec_kernelPfPKfii
		.amdhsa_group_segment_fixed_size 12288
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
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
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 35
		.amdhsa_next_free_sgpr 20
		.amdhsa_accum_offset 36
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
.Lfunc_end5:
	.size	_Z28compute_fd_xy_lds_vec_kernelPfPKfii, .Lfunc_end5-_Z28compute_fd_xy_lds_vec_kernelPfPKfii
                                        ; -- End function
	.section	.AMDGPU.csdata
; Kernel info:
; codeLenInByte = 1116
; NumSgprs: 22
; NumVgprs: 35
; NumAgprs: 0
; TotalNumVgprs: 35
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 12288 bytes/workgroup (compile time only)
; SGPRBlocks: 2
; VGPRBlocks: 4
; NumSGPRsForWavesPerEU: 22
; NumVGPRsForWavesPerEU: 35
; AccumOffset: 36
; Occupancy: 8
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 8
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 1
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 1
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 8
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
	.zero	108
	.size	weights, 108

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
      - .access:         read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           _Z19compute_fd_x_kernelPfPKfii
    .private_segment_fixed_size: 0
    .sgpr_count:     16
    .sgpr_spill_count: 0
    .symbol:         _Z19compute_fd_x_kernelPfPKfii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     13
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .access:         read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           _Z19compute_fd_y_kernelPfPKfii
    .private_segment_fixed_size: 0
    .sgpr_count:     16
    .sgpr_spill_count: 0
    .symbol:         _Z19compute_fd_y_kernelPfPKfii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     22
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .access:         read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           _Z19compute_fd_z_kernelPfPKfii
    .private_segment_fixed_size: 0
    .sgpr_count:     16
    .sgpr_spill_count: 0
    .symbol:         _Z19compute_fd_z_kernelPfPKfii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     22
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .access:         read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           _Z20compute_fd_xy_kernelPfPKfii
    .private_segment_fixed_size: 0
    .sgpr_count:     26
    .sgpr_spill_count: 0
    .symbol:         _Z20compute_fd_xy_kernelPfPKfii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     30
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .access:         read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 3072
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           _Z24compute_fd_xy_lds_kernelPfPKfii
    .private_segment_fixed_size: 0
    .sgpr_count:     26
    .sgpr_spill_count: 0
    .symbol:         _Z24compute_fd_xy_lds_kernelPfPKfii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     22
    .vgpr_spill_count: 0
    .wavefront_size: 64
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .access:         read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 12288
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .language:       OpenCL C
    .language_version:
      - 2
      - 0
    .max_flat_workgroup_size: 256
    .name:           _Z28compute_fd_xy_lds_vec_kernelPfPKfii
    .private_segment_fixed_size: 0
    .sgpr_count:     22
    .sgpr_spill_count: 0
    .symbol:         _Z28compute_fd_xy_lds_vec_kernelPfPKfii.kd
    .uses_dynamic_stack: false
    .vgpr_count:     35
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx90a
amdhsa.version:
  - 1
  - 1
...

	.end_amdgpu_metadata
