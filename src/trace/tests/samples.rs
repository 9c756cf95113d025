//! A made-up run in each profiler's layout.

use rusqlite::Connection;

pub const V1: &str = "\
Index,KernelName,gpu-id,queue-id,pid,tid,grd,wgr,lds,scr,vgpr,sgpr,fbar,sig,obj,SQ_WAVES,FETCH_SIZE,DispatchNs,BeginNs,EndNs,CompleteNs
0,\"axpy<float, 2>(float*, int)\",0,0,71,71,4096,256,512,0,12,24,0,0x0,0x7f10,64,16.5,12074318637000000,12074318637000101,12074318637005102,12074318637009000
1,fill.kd,0,0,71,71,128,64,0,0,4,16,0,0x0,0x7f20,2,0.25,12074318637010000,12074318637010501,12074318637012004,12074318637013000
";

pub const V2: &str = "\
Dispatch_ID,GPU_ID,Queue_ID,Queue_Index,PID,TID,GRD,WGR,LDS,SCR,Arch_VGPR,ACCUM_VGPR,SGPR,Wave_Size,SIG,OBJ,Kernel_Name,Start_Timestamp,End_Timestamp,Correlation_ID,SQ_WAVES
1,4,1,0,71,71,4096,256,512,0,124,4,32,64,0,1398,\"axpy(float*, int) (.kd)\",1000,6000,0,64.000000

2,4,1,1,71,71,128,64,0,0,4,4,16,64,0,1399,\"fill (.kd)\",7000,8500,0,2.000000

";

pub const V3_KERNELS: &str = r#""Kind","Agent_Id","Queue_Id","Dispatch_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp","Private_Segment_Size","Group_Segment_Size","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"
"KERNEL_DISPATCH","Agent 2",1,2,11,"fill",9,7000,8500,0,0,64,1,1,128,1,1
"KERNEL_DISPATCH","Agent 2",1,1,10,"axpy(float*, int)",8,1000,6000,0,512,16,16,1,64,32,2
"#;

/// As the first releases wrote it: no timestamps, and a row for each instance of a counter.
pub const V3_COUNTERS: &str = r#""Correlation_Id","Dispatch_Id","Agent_Id","Queue_Id","Process_Id","Thread_Id","Grid_Size","Kernel_Name","Workgroup_Size","LDS_Block_Size","Scratch_Size","VGPR_Count","SGPR_Count","Counter_Name","Counter_Value"
8,1,2,1,71,71,4096,"axpy(float*, int)",256,512,0,12,16,"SQ_WAVES",40.000000
8,1,2,1,71,71,4096,"axpy(float*, int)",256,512,0,12,16,"SQ_WAVES",24.000000
8,1,2,1,71,71,4096,"axpy(float*, int)",256,512,0,12,16,"TCC_HIT_sum",7.000000
9,2,2,1,71,71,128,"fill",64,0,0,4,16,"SQ_WAVES",2.000000
"#;

pub const V3_AGENTS: &str = r#""Node_Id","Logical_Node_Id","Agent_Type","Cu_Count","Domain","Name","Product_Name"
0,0,"CPU",32,0,"EPYC","EPYC"
1,1,"GPU",120,0,"gfx908","AMD Instinct MI100"
2,2,"GPU",104,0,"gfx90a","AMD Instinct MI210"
"#;

pub const SYSINFO: &str =
    "workload_name,command,gpu_soc,numCU,name\nw,\"./a 1,2\",gfx90a,110,mi200\n";

/// Three runs of one dispatch, as rocprofiler-compute lists its passes one after another.
pub const COMPUTE_LONG: &str = "\
GPU_ID,GUID,Dispatch_ID,Grid_Size,Workgroup_Size,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value
2,aa,0,4096,256,axpy,1000,9000,SQ_WAVES,64.0
2,bb,0,4096,256,axpy,21000,26000,TCC_HIT,3.0
2,bb,0,4096,256,axpy,21000,26000,TCC_HIT,4.0
2,bb,0,4096,256,axpy,21000,26000,SQ_WAVES,64.0
2,cc,0,4096,256,axpy,31000,35000,SQ_INSTS,9.0
";

pub const OPENCL: &str = "\
# OPENCL_PROFILE_LOG_VERSION 1.0
# OPENCL_DEVICE 0 GeForce GTX 260
gpustarttimestamp,method,gputime,cputime,ndrangesizeX,ndrangesizeY,workgroupsizeX,workgroupsizeY,workgroupsizeZ,stapmemperworkgroup,regperworkitem,memtransfersize,instructions
116a547f33c04200,memcpyHtoDasync,11.6,2.3,,,,,,,,4096
116a547fffc7c200,scan,80.736,99.5,16,2,128,1,1,48,13,,700
";

pub const CUDA: &str = "\
NV_Warning: Ignoring the invalid profiler config option: gld_incoherent
# CUDA_PROFILE_LOG_VERSION 2.0
# CUDA_DEVICE 1 GeForce GTX 260
# CUDA_PROFILE_CSV 1
method,gputime,cputime,gridSizeX,gridSizeY,blockSizeX,blockSizeY,blockSizeZ,dynSmemPerBlock,staSmemPerBlock,registerPerThread,occupancy,memTransferSize
memcpyHtoD,3.5,10
_Z4scanPf,12.032,40,8,4,16,8,2,1024,48,10,0.750
memcpy_kernel,2.5,9,1,1,32,1,1,0,16,3,0.031
memcpyDtoH,4.1,11,,,,,,,,,,512
";

const ROCPD: &str = r#"
CREATE TABLE k (name, dispatch_id, agent_abs_index, start, "end", grid_x, grid_y, grid_z,
  workgroup_x, workgroup_y, workgroup_z, lds_size, scratch_size, vgpr_count, accum_vgpr_count, sgpr_count);
INSERT INTO k VALUES
  ('axpy(float*, int)', 1, 2, 12074318637000101, 12074318637005102, 64, 32, 2, 16, 16, 1, 512, 0, 12, 4, 32),
  ('fill', 2, 3, 12074318637010501, 12074318637012004, 128, 1, 1, 64, 1, 1, 0, 0, 4, NULL, 16);
CREATE VIEW kernels AS SELECT * FROM k;
CREATE TABLE c (dispatch_id, counter_name, value);
INSERT INTO c VALUES (1, 'SQ_WAVES', 40.0), (1, 'SQ_WAVES', 24);
CREATE VIEW counters_collection AS SELECT * FROM c;
CREATE TABLE a (type, absolute_index, name, product_name, extdata);
INSERT INTO a VALUES ('CPU', 0, 'EPYC', 'EPYC', '{}'),
  ('GPU', 2, 'gfx942', 'AMD Instinct MI300X', '{"cu_count": 304}'),
  ('GPU', 3, 'gfx90a', 'AMD Instinct MI210', NULL);
CREATE VIEW rocpd_info_agent AS SELECT * FROM a;
"#;

pub fn database(statements: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let connection = Connection::open(file.path()).unwrap();
    let script = format!("PRAGMA page_size = 512; BEGIN; {statements} COMMIT;");
    connection.execute_batch(&script).unwrap();
    std::fs::read(file.path()).unwrap()
}

pub fn rocpd() -> Vec<u8> {
    database(ROCPD)
}

/// Every sample that is a table of dispatches.
pub const TABLES: [&str; 7] = [V1, V2, V3_KERNELS, V3_COUNTERS, COMPUTE_LONG, OPENCL, CUDA];

pub const INSPECTED: &str = "\
source,kernel,gpu,rank,dispatch,grid,workgroup,first,measured_ns,card.target,card.cus,recorded.vgprs,counters.SQ_WAVES
a.csv,axpy,2,0,1,4096,256,true,5000.5,gfx90a,104,12,64
";
