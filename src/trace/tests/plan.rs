use super::*;
use crate::Arch;
use crate::device::Device;
use crate::trace::CounterPlan;

fn in_block(counters: &[&str], block: &str) -> usize {
    counters
        .iter()
        .filter(|name| name.starts_with(block))
        .count()
}

#[test]
fn no_pass_overfills_a_block_and_no_fewer_passes_would_do() {
    for name in ["mi100", "mi210", "mi300x"] {
        let plan = CounterPlan::new(&Device::shipped(name).unwrap());
        let arch = plan.device().arch();
        let all = plan.passes().collect::<Vec<_>>().concat();
        let limits = [
            ("SQ", 8),
            ("TCP", 4),
            ("TCC", 4),
            ("TA_", 2),
            ("TD_", 2),
            ("GRBM", 2),
        ];
        for (block, limit) in limits {
            assert!(plan.passes().all(|pass| in_block(pass, block) <= limit));
        }
        let fewest = limits.map(|(block, limit)| in_block(&all, block).div_ceil(limit));
        assert_eq!(fewest.into_iter().max(), Some(plan.passes().len()));
        assert_eq!(
            all.contains(&"TCC_EA0_RDREQ_sum"),
            matches!(arch, Arch::Gfx942 | Arch::Gfx950)
        );
        assert_eq!(
            all.contains(&"SQ_INSTS_VALU_MFMA_MOPS_F6F4"),
            arch == Arch::Gfx950
        );
        assert_eq!(all.contains(&"SQ_INSTS_MFMA"), arch != Arch::Gfx908);
    }
}

#[test]
fn a_profile_recorded_by_the_plan_lacks_nothing() {
    for device in Device::all_shipped() {
        let plan = CounterPlan::new(device);
        let names = Vec::from_iter(plan.passes().chain(plan.optional_passes())).concat();
        let launch = match device.arch() {
            Arch::Sm13 => [
                "method,gputime,gridsizeX,threadblocksizeX,regperthread",
                "k,9,64,64,8",
            ],
            _ => [
                "Index,KernelName,grd,wgr,arch_vgpr,accum_vgpr",
                "0,k,4096,64,8,0",
            ],
        };
        let (header, values) = (names.join(","), ",64".repeat(names.len()));
        let trace = read(format!("{},{header}\n{}{values}\n", launch[0], launch[1]));
        let demand = trace.dispatches[0].demand(device).unwrap();
        assert_eq!(demand.caveats, [], "{}", device.name());
    }
}
