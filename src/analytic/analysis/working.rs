//! The workgroups that access memory. The caches see nothing of the others.

use crate::work::{Classes, Launch, Program, WaveStream, WorkgroupClass};

/// A program's working workgroups, as a launch of their own in their order of dispatch.
pub(super) struct Working<'a> {
    program: &'a dyn Program,
    classes: Vec<&'a WorkgroupClass>,
    launch: Launch,
}

impl<'a> Working<'a> {
    pub fn of(program: &'a dyn Program, classes: &'a Classes) -> Self {
        let is_any = classes.all.iter().any(|class| class.touches_memory);
        let all = classes.all.iter();
        let classes: Vec<_> = all.filter(|class| class.touches_memory == is_any).collect();
        let launch = Launch {
            workgroups: [classes.iter().map(|class| class.count).sum(), 1, 1],
            ..*program.launch()
        };
        Self {
            program,
            classes,
            launch,
        }
    }

    pub fn classes(&self) -> &[&'a WorkgroupClass] {
        &self.classes
    }

    fn is_all(&self) -> bool {
        self.launch.workgroup_count() == self.program.launch().workgroup_count()
    }

    /// The one of them that is dispatched so many of them before another.
    pub fn before(&self, workgroup: u64, count: u64) -> Option<u64> {
        let rank = self.between(0, workgroup).checked_sub(count)?;
        Some(WorkgroupClass::nth_among(&self.classes, rank))
    }

    /// How many of them are dispatched from one workgroup of the whole launch up to another.
    pub fn between(&self, earlier: u64, later: u64) -> u64 {
        if self.is_all() {
            return later - earlier;
        }
        let of_class = |class: &&WorkgroupClass| class.before(later) - class.before(earlier);
        self.classes.iter().map(of_class).sum()
    }
}

impl Program for Working<'_> {
    fn launch(&self) -> &Launch {
        &self.launch
    }

    fn info(&self) -> &crate::work::KernelInfo {
        self.program.info()
    }
    fn whole_wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        self.wave(workgroup, wave)
    }
    fn source_of(&self, _: u32) -> Option<crate::work::SiteSource> {
        None
    }
    fn assumptions(&self) -> Vec<String> {
        Vec::new()
    }
    fn wave(&self, workgroup: u64, wave: u32) -> Box<dyn WaveStream + '_> {
        let workgroup = match self.is_all() {
            true => workgroup,
            false => WorkgroupClass::nth_among(&self.classes, workgroup),
        };
        self.program.wave(workgroup, wave)
    }
}
