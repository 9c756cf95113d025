//! Binding: puts the parameters in, drops the branches that they rule out, and unrolls.

use super::kernel::{Formula, Kernel};
use super::names;
use super::program::{Bound, LoopState, Site, Step};
use super::slacks::roles;
use super::statement::{Action, Index, Loop, Reference, Statement};
use crate::kernel::expr::{Expr, Operator};
use crate::units::Bytes;
use crate::work::{BUFFER_BITS, Class, KernelInfo, Launch, Op, Scatter, Space, Wait, buffer_base};
use crate::{Arch, Error, Resources, Result};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The most statements in a body once it is unrolled.
const MAX_STATEMENTS: usize = 1 << 16;
/// The largest workgroup of any device.
const MAX_WORKGROUP: i64 = 1024;
/// How far an address may lie from its array's start.
const MAX_OFFSET: i64 = 1 << (BUFFER_BITS - 1);
const MAX_COUNT: i64 = u32::MAX as i64;
/// The largest counts that an `s_waitcnt` can hold.
const MAX_VMCNT: i64 = 63;
const MAX_LGKMCNT: i64 = 15;
/// The bytes that one instruction can move per lane.
const WIDTHS: [i64; 6] = [1, 2, 4, 8, 12, 16];
const LDS_ALIGNMENT: u64 = 16;

const DEFAULT_WORKGROUP: u32 = 256;
const DEFAULT_VGPRS: u32 = 16;
const DEFAULT_SGPRS: u32 = 16;

pub(super) fn bind(kernel: &Arc<Kernel>, given: &[(String, String)], arch: Arch) -> Result<Bound> {
    let mut known = kernel.resolve(given, arch)?;
    let (arrays, lds_bytes) = place_arrays(kernel, &known)?;
    let launch = launch(kernel, &known, arch, lds_bytes)?;
    names::set_launch_values(&mut known, &launch);
    let mut binder = Binder {
        kernel,
        arch,
        known,
        arrays,
        steps: Vec::new(),
        statements: 0,
        sites: 0,
        free: names::FIRST_FREE,
        variables: names::FIRST_FREE,
        loops: Vec::new(),
    };
    binder.block(&kernel.body)?;
    Ok(Bound {
        kernel: Arc::clone(kernel),
        local_ids: names::local_ids(&launch),
        info: KernelInfo {
            launch,
            barriers_need_every_wave: true,
            retries: (binder.steps.iter())
                .any(|step| matches!(step, Step::Access(site) if site.retried)),
            has_contents: false,
            scratch_bytes: 0,
        },
        roles: roles(&binder.steps, binder.variables),
        steps: binder.steps,
        variables: binder.variables,
    })
}

fn launch(kernel: &Kernel, known: &[Expr], arch: Arch, array_lds: u64) -> Result<Launch> {
    let (mut grid, mut workgroup) = ([1; 3], [DEFAULT_WORKGROUP, 1, 1]);
    for (size, formula) in grid.iter_mut().zip(&kernel.grid) {
        *size = kernel.evaluate("`grid`", formula, known, 1..=1 << 48)? as u64;
    }
    for (size, formula) in workgroup.iter_mut().zip(&kernel.workgroup) {
        *size = kernel.evaluate("`workgroup`", formula, known, 1..=MAX_WORKGROUP)? as u32;
    }
    let size: u32 = workgroup.iter().product();
    if i64::from(size) > MAX_WORKGROUP {
        return Err(Error::CannotLaunch(format!(
            "its workgroup has {size} work-items, and the most is {MAX_WORKGROUP}"
        )));
    }
    let setting = |what: &str, formula: &Option<Formula>, least: i64| {
        let value = |formula| kernel.evaluate(what, formula, known, least..=1 << 24);
        formula.as_ref().map(|f| Ok(value(f)? as u32)).transpose()
    };
    let more_lds = setting("`lds`", &kernel.lds, 0)?.unwrap_or(0);
    let resources = Resources {
        vgprs: setting("`vgprs`", &kernel.vgprs, 1)?.unwrap_or(DEFAULT_VGPRS),
        agprs: setting("`agprs`", &kernel.agprs, 0)?.unwrap_or(0),
        sgprs: setting("`sgprs`", &kernel.sgprs, 0)?.unwrap_or(DEFAULT_SGPRS),
        lds_bytes: u32::try_from(array_lds + u64::from(more_lds)).unwrap_or(u32::MAX),
    };
    let launch = Launch::new(grid, workgroup, arch.wave_size(), resources);
    Ok(Launch {
        most_per_cu: setting("`per_cu`", &kernel.per_cu, 1)?,
        ..launch.map_err(|cause| kernel.error(kernel.grid[0].line, cause))?
    })
}

/// Where an array lies.
struct Placed {
    base: u64,
    element: i64,
    /// Its size, if the description gives a length.
    bytes: Option<i64>,
}

/// Each array's place, and the LDS that they take.
fn place_arrays(kernel: &Kernel, known: &[Expr]) -> Result<(Vec<Placed>, u64)> {
    let (mut buffers, mut lds_end) = (0, 0_u64);
    let mut placed = Vec::with_capacity(kernel.arrays.len());
    for array in &kernel.arrays {
        let name = &array.name;
        let what = format_args!("the element size of `{name}`");
        let element = kernel.evaluate(what, &array.element, known, 1..=1 << 20)?;
        let length = array.length.as_ref().map(|length| {
            let what = format_args!("the length of `{name}`");
            kernel.evaluate(what, length, known, 0..=MAX_OFFSET / element)
        });
        let bytes = length.transpose()?.map(|length| length * element);
        let base = if array.in_lds {
            let start = lds_end.next_multiple_of(LDS_ALIGNMENT);
            lds_end = start + bytes.unwrap_or(0) as u64;
            start
        } else {
            buffers += 1;
            buffer_base(buffers - 1)
        };
        placed.push(Placed {
            base,
            element,
            bytes,
        });
    }
    Ok((placed, lds_end))
}

struct Binder<'a> {
    kernel: &'a Kernel,
    arch: Arch,
    /// What each of the description's variables stands for.
    known: Vec<Expr>,
    arrays: Vec<Placed>,
    steps: Vec<Step>,
    statements: usize,
    sites: u32,
    /// The first of a wave's variables that no open block uses, and the most ever used.
    free: usize,
    variables: usize,
    /// The count and the counter of each open loop, outermost first.
    loops: Vec<(Expr, Expr)>,
}

impl Binder<'_> {
    fn constant(
        &self,
        what: &str,
        expr: &Expr,
        line: u64,
        range: RangeInclusive<i64>,
    ) -> Result<i64> {
        let expr = expr.bind(&self.known);
        self.kernel
            .evaluate(what, &Formula { expr, line }, &[], range)
    }

    fn allocate(&mut self) -> usize {
        self.free += 1;
        self.variables = self.variables.max(self.free);
        self.free - 1
    }

    /// Points the jump of the step at `from` to the next step to be added.
    fn patch_jump(&mut self, from: usize) {
        let here = self.steps.len();
        if let Step::If { skip, .. } | Step::Else { skip, .. } | Step::Loop { skip, .. } =
            &mut self.steps[from]
        {
            *skip = here;
        }
    }

    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn count_statement(&mut self, line: u64) -> Result<()> {
        self.statements += 1;
        if self.statements <= MAX_STATEMENTS {
            return Ok(());
        }
        let cause = format!(
            "the unrolled body is past the limit of {MAX_STATEMENTS} statements; use `repeat`"
        );
        Err(self.kernel.error(line, cause))
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        let free = self.free;
        for Statement { line, action } in statements {
            self.count_statement(*line)?;
            self.statement(action, *line)?;
        }
        self.free = free;
        Ok(())
    }

    fn statement(&mut self, action: &Action, line: u64) -> Result<()> {
        match action {
            Action::Let { variable, value } => self.known[*variable] = self.hold(value, line),
            Action::If {
                condition,
                then,
                otherwise,
            } => self.conditional(condition.bind(&self.known), then, otherwise, line)?,
            Action::Loop(repetition) if repetition.unrolled => self.unroll(repetition, line)?,
            Action::Loop(repetition) => self.repeat(repetition, line)?,
            Action::Execute { class, count } => self.execute(*class, count, line)?,
            Action::Matrix {
                input,
                shape,
                count,
            } => {
                let side = |side| self.constant("the matrix shape", side, line, 1..=128);
                let operations = 2 * shape.iter().map(side).product::<Result<i64>>()? as u32;
                let count = self.constant("the count", count, line, 0..=MAX_COUNT)? as u32;
                let blocks = shape.get(3).map_or(Ok(1), side)? as u32;
                let elements = side(&shape[0])?.max(side(&shape[1])?) * side(&shape[2])?;
                let matrix = Op::Matrix {
                    input: input.in_shape(elements as u32, blocks, self.arch),
                    operations,
                    count,
                };
                self.steps
                    .extend((count > 0).then_some(Step::Issue(matrix)));
            }
            Action::Access(reference) => self.access(reference, line)?,
            Action::Wait {
                vector,
                scalar_and_lds,
            } => {
                let most = |what, count: &Option<Expr>, limit| {
                    let value = |count| Ok(self.constant(what, count, line, 0..=limit)? as u8);
                    count.as_ref().map(value).transpose()
                };
                self.steps.push(Step::Wait(Wait {
                    vector: most("`vmcnt`", vector, MAX_VMCNT)?,
                    scalar_and_lds: most("`lgkmcnt`", scalar_and_lds, MAX_LGKMCNT)?,
                }));
            }
            Action::Barrier => self.steps.push(Step::Issue(Op::Barrier)),
        }
        Ok(())
    }

    /// A number or a variable that has the value, which is worked out here if need be.
    fn hold(&mut self, value: &Expr, line: u64) -> Expr {
        match value.bind(&self.known) {
            simple @ (Expr::Number(_) | Expr::Variable(_)) => simple,
            value => {
                let variable = self.allocate();
                self.steps.push(Step::Let {
                    variable,
                    value,
                    line,
                });
                Expr::Variable(variable)
            }
        }
    }

    fn execute(&mut self, class: Class, count: &Expr, line: u64) -> Result<()> {
        let packs = self.arch.traits().packs_f32;
        let (class, times) = match class {
            Class::PackedAddF32 if !packs => (Class::AddF32, 2),
            Class::PackedMulF32 if !packs => (Class::MulF32, 2),
            Class::PackedFmaF32 if !packs => (Class::FmaF32, 2),
            _ => (class, 1),
        };
        let count = (times * self.constant("the count", count, line, 0..=MAX_COUNT / 2)?) as u32;
        self.steps
            .extend((count > 0).then_some(Step::Execute { class, count }));
        Ok(())
    }

    fn conditional(
        &mut self,
        condition: Expr,
        then: &[Statement],
        otherwise: &[Statement],
        line: u64,
    ) -> Result<()> {
        if let Expr::Number(value) = condition {
            return self.block(if value == 0 { otherwise } else { then });
        }
        let saved = self.allocate();
        let mut jump = self.push(Step::If {
            condition,
            saved,
            skip: 0,
            line,
        });
        self.block(then)?;
        if !otherwise.is_empty() {
            self.patch_jump(jump);
            jump = self.push(Step::Else { saved, skip: 0 });
            self.block(otherwise)?;
        }
        self.patch_jump(jump);
        self.steps.push(Step::EndIf { saved });
        self.free = saved;
        Ok(())
    }

    /// Gives each iteration random numbers of its own, and returns the seed outside the loop.
    fn enter_loop(&mut self, count: Expr, counter: Expr) -> Expr {
        let seed = self.known[names::SEED].clone().reseeded(counter.clone());
        self.loops.push((count, counter));
        std::mem::replace(&mut self.known[names::SEED], seed)
    }

    fn leave_loop(&mut self, seed: Expr) {
        self.loops.pop();
        self.known[names::SEED] = seed;
    }

    fn unroll(&mut self, repetition: &Loop, line: u64) -> Result<()> {
        let what = "the count of `unroll`";
        let count = self.constant(what, &repetition.count, line, 0..=MAX_COUNT)?;
        for counter in 0..count {
            self.count_statement(line)?;
            self.known[repetition.counter] = Expr::Number(counter);
            let outer = self.enter_loop(Expr::Number(count), Expr::Number(counter));
            self.block(&repetition.body)?;
            self.leave_loop(outer);
        }
        Ok(())
    }

    fn repeat(&mut self, repetition: &Loop, line: u64) -> Result<()> {
        let free = self.free;
        let count = self.hold(&repetition.count, line);
        match count {
            Expr::Number(..=0) => return Ok(()),
            Expr::Number(1) => return self.unroll(repetition, line),
            _ => {}
        }
        let state = LoopState {
            counter: self.allocate(),
            total: self.allocate(),
        };
        let counter = Expr::Variable(state.counter);
        self.known[repetition.counter] = counter.clone();
        // Lanes whose count is lower than another's sit out the last iterations.
        let takes_part = match count {
            Expr::Number(_) => Expr::Number(1),
            _ => Expr::binary(Operator::Less, counter.clone(), count.clone()),
        };
        let outer = self.enter_loop(count.clone(), counter);
        let start = self.push(Step::Loop {
            count,
            state,
            is_alike: false,
            skip: 0,
            line,
        });
        let back = self.push(Step::Iteration(state));
        self.conditional(takes_part, &repetition.body, &[], line)?;
        let mut body = self.steps[back..].iter().filter_map(Step::expression);
        let counts = body.any(|expr| expr.reads(state.counter));
        if let Step::Loop { is_alike, .. } = &mut self.steps[start] {
            *is_alike = !counts;
        }
        self.steps.push(Step::EndLoop { state, back });
        self.patch_jump(start);
        self.leave_loop(outer);
        self.free = free;
        Ok(())
    }

    fn width(&self, reference: &Reference, line: u64) -> Result<i64> {
        let width = match &reference.bytes {
            Some(bytes) => self.constant("`bytes`", bytes, line, 1..=16)?,
            None => self.arrays[reference.array].element,
        };
        if WIDTHS.contains(&width) {
            return Ok(width);
        }
        let cause = format!(
            "an access moves 1, 2, 4, 8, 12 or 16 bytes, not {width}; say which with `bytes(N)`"
        );
        Err(self.kernel.error(line, cause))
    }

    fn access(&mut self, reference: &Reference, line: u64) -> Result<()> {
        let array = &self.arrays[reference.array];
        let (base, element, bytes) = (array.base, array.element, array.bytes);
        let width = self.width(reference, line)?;
        let first = bytes.map_or(-(MAX_OFFSET / element), |_| 0);
        let last = (bytes.unwrap_or(MAX_OFFSET) - width).div_euclid(element);
        let (index, scatter) = match &reference.index {
            Index::Computed(index) => (index.bind(&self.known), None),
            Index::Scattered {
                places,
                step,
                cyclic,
            } => {
                let step = self.constant("the step", step, line, 1..=MAX_OFFSET / element)?;
                let fitting = last.div_euclid(step) + 1;
                let law = Scatter {
                    slots: self.constant("the count of places", places, line, 1..=fitting)? as u64,
                    spacing: Bytes((step * element) as f64),
                    cyclic: *cyclic,
                };
                let visit = |outer, (count, counter)| names::flatten(outer, count, counter);
                let visits = self.loops.iter().cloned().fold(Expr::Number(0), visit);
                (visits, Some((law, reference.number)))
            }
        };
        let in_lds = self.kernel.arrays[reference.array].in_lds;
        let wait_if = |waits: bool| {
            waits.then_some(Step::Wait(Wait {
                vector: Some(0),
                scalar_and_lds: Some(0),
            }))
        };
        self.steps
            .extend(wait_if(reference.dependent || reference.retried));
        self.steps.push(Step::Access(Box::new(Site {
            number: self.sites,
            line,
            array: reference.array,
            space: if in_lds { Space::Lds } else { Space::Global },
            kind: reference.kind,
            width: width as u32,
            non_temporal: reference.non_temporal,
            scalar: reference.scalar,
            retried: reference.retried,
            dependent: reference.dependent,
            base,
            element,
            valid: first..=last,
            index,
            scatter,
        })));
        self.steps.extend(wait_if(reference.retried));
        self.sites += 1;
        Ok(())
    }
}
