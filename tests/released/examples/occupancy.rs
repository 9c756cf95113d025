//! Shows where more vector registers start to cost resident waves.

use wavecast::Resources;
use wavecast::device::Device;
use wavecast::hardware::Occupancy;

fn main() -> wavecast::Result<()> {
    let device = Device::shipped("mi210")?;
    let mut resources = Resources::default();
    for vgprs in [64, 72, 96, 128, 136, 256] {
        resources.vgprs = vgprs;
        let occupancy = Occupancy::of(&device, 256, resources);
        let (waves, limiter) = (occupancy.waves_per_cu, occupancy.limiter);
        println!("{vgprs} VGPRs: {waves} waves per CU, limited by {limiter}");
    }
    Ok(())
}
