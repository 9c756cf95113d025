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

/// rocprofv2's lines as ROCm 5.5 prints them, among the program's own output.
pub const PRINTED: &str = r#"Device, Name
Result (42)
working... dispatch[1], gpu_id(4), queue_id(1), queue_index(0), pid(71), tid(71), grd(4096), wgr(256), lds(512), scr(0), arch_vgpr(124), accum_vgpr(4), sgpr(32), wave_size(64), sig(0), obj(1), kernel-name("tag<"a">(int), f(x)"), start_time(1000), end_time(6000)
, SQ_WAVES (64.000000)

, TCC_HIT[0] (3.000000)
Iteration (7)
, MyRatio (0.500000)
dispatch[2] is done
dispatch[2], gpu_id(4), queue_id(1), queue_index(1), pid(71), tid(71), grd(128), wgr(64), lds(0), scr(0), arch_vgpr(4), accum_vgpr(4), sgpr(16), wave_size(64), sig(0), obj(2), kernel-name("fill"), start_time(7000), end_time(8500) 
, SQ_WAVES (2.000000)
PASSED!
"#;

/// With rocmProfileData's whole schema. Its second session has ids from 2³² on.
pub const RPD: &str = r#"
CREATE TABLE rocpd_string (id integer PRIMARY KEY, string varchar(4096));
CREATE TABLE rocpd_ustring (id integer PRIMARY KEY, string varchar(4096));
CREATE TABLE rocpd_metadata (id integer PRIMARY KEY, tag, value);
CREATE TABLE rocpd_op (id integer PRIMARY KEY, gpuId, queueId, sequenceId, start, "end", description_id, opType_id);
CREATE TABLE rocpd_api (id integer PRIMARY KEY, pid, tid, start, "end", apiName_id, args_id);
CREATE TABLE rocpd_api_ops (id integer PRIMARY KEY, api_id integer, op_id integer);
CREATE TABLE rocpd_kernelapi (api_ptr_id integer PRIMARY KEY, stream, gridX, gridY, gridZ, workgroupX, workgroupY,
  workgroupZ, groupSegmentSize, privateSegmentSize, kernelArgAddress, aquireFence, releaseFence, kernelName_id);
CREATE TABLE rocpd_copyapi (api_ptr_id integer PRIMARY KEY, stream, size, kind);
INSERT INTO rocpd_string VALUES (1, ''), (2, 'KernelExecution'), (3, 'CopyHostToDevice'), (4, 'FillBuffer'),
  (5, 'Marker'), (6, 'Task'), (10, 'hipLaunchKernel'), (11, 'hipExtModuleLaunchKernel'), (12, 'hipMemcpy'),
  (13, 'hipGraphLaunch'), (14, 'hipMemset'), (20, 'axpy(float*, int)'), (21, 'product'), (22, 'replayed');
INSERT INTO rocpd_ustring VALUES (20, 'size=4096');
INSERT INTO rocpd_api VALUES (1, 71, 71, 0, 9, 12, 20), (2, 71, 71, 0, 9, 10, 1), (3, 71, 71, 0, 9, 11, 1),
  (4, 71, 71, 0, 9, 13, 1), (5, 71, 71, 0, 9, 14, 1), (4294967297, 72, 72, 0, 9, 10, 1);
INSERT INTO rocpd_copyapi VALUES (1, '0x0', 4096, 1);
INSERT INTO rocpd_kernelapi VALUES (2, '0x0', 8, 2, 1, 64, 4, 1, 512, 0, '', '', '', 20),
  (3, '0x0', 16384, 1, 1, 256, 1, 1, 0, 0, '', '', '', 21), (4294967297, '0x0', 2, 1, 1, 64, 1, 1, 0, 0, '', '', '', 20);
INSERT INTO rocpd_op VALUES (1, 2, 0, 0, 100, 900, 1, 3), (2, 2, 0, 0, 1000, 6000, 1, 2), (3, 2, 0, 0, 6500, 6600, 1, 5),
  (4, 2, 0, 0, 7000, 8500, 21, 2), (5, 2, 0, 0, 9000, 9300, 22, 2), (6, 2, 0, 0, 9400, 9600, 22, 6),
  (7, 2, 0, 0, 9700, 9800, 1, 4), (8, 2, 0, 0, 9900, 9950, 21, 2), (4294967297, 3, 0, 0, 1000, 1700, 20, 2);
INSERT INTO rocpd_api_ops (api_id, op_id) VALUES (1, 1), (2, 2), (3, 3), (3, 4), (4, 5), (4, 6), (5, 7), (2, 2),
  (4294967297, 4294967297);
CREATE VIEW op AS SELECT * FROM rocpd_op;
"#;
