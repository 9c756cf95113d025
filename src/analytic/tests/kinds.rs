//! Generators of kernel descriptions, one for each way in which workgroups share lines.
//!
//! Footprints run from an eighth of a 2 MiB L2 to several times it.

use proptest::prelude::*;
use proptest::sample::select;
use std::fmt;

/// The most workgroups times steps of a product, which bounds the time of its replay.
const PRODUCT_STEPS: u64 = 8000;

/// A description without its `format`.
#[derive(Clone)]
pub(super) struct Generated(pub String);

/// As a file, so that a failure can be run from the command line.
impl fmt::Debug for Generated {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\nformat = 1\n{}", self.0)
    }
}

/// What every kind draws: the size of its main array, and how many waves are resident.
#[derive(Debug, Clone, Copy)]
struct Size {
    /// A multiple of 1,024.
    elements: u64,
    element: u64,
    workgroup: u64,
    vgprs: u64,
}

fn sizes() -> impl Strategy<Value = Size> {
    let choices = (
        18.0..23.0f64,
        select(vec![4, 8, 16]),
        select(vec![64, 256, 256, 1024]),
        select(vec![32, 64, 128]),
    );
    choices.prop_map(|(bits, element, workgroup, vgprs)| Size {
        elements: (bits.exp2() as u64 / element).next_multiple_of(1024),
        element,
        workgroup,
        vgprs,
    })
}

/// Workgroups of 256 work-items in two dimensions.
fn tiles() -> impl Strategy<Value = [u64; 2]> {
    select(vec![[16, 16], [32, 8], [64, 4], [256, 1]])
}

impl Size {
    fn kernel(self, grid: &[u64], workgroup: &[u64], body: &str) -> Generated {
        let Self { element, vgprs, .. } = self;
        Generated(format!(
            "grid = {grid:?}\nworkgroup = {workgroup:?}\nvgprs = {vgprs}\nbody = '''\n{body}\n'''\n\
             arrays = {{ a.element = {element}, b.element = {element}, c.element = {element} }}\n"
        ))
    }

    fn linear(self, work_items: u64, body: &str) -> Generated {
        self.kernel(&[work_items], &[self.workgroup], body)
    }

    /// Each element is combined with one other.
    fn paired(self, other: &str) -> Generated {
        let body = format!("load a[i]; load a[{other}]; add_f32; store b[i]");
        self.linear(self.elements, &body)
    }

    /// A product of matrices, by tiles of 16 × 16. `place` names the workgroup's `row` and
    /// `column`, and the loop over the depth makes `trips`.
    fn product(self, grid: &[u64], shape: Product, place: &str, trips: &str) -> Generated {
        let (width, depth) = (16 * shape.columns, 16 * shape.steps);
        let body = format!(
            "{place}\n\
             let r = 16 * row + threadIdx.x / 16; let s = 16 * column + threadIdx.x % 16\n\
             repeat {trips} as k {{\n\
             \x20 load a[r * {depth} + 16 * k + threadIdx.x % 16]\n\
             \x20 load b[(16 * k + threadIdx.x / 16) * {width} + s]\n\
             \x20 barrier; fma_f32 16\n\
             }}\n\
             store c[r * {width} + s]"
        );
        self.kernel(grid, &[256], &body)
    }
}

/// In tiles.
#[derive(Debug, Clone, Copy)]
struct Product {
    rows: u64,
    columns: u64,
    steps: u64,
}

impl Product {
    fn new(rows: u64, columns: u64, steps: u64) -> Self {
        Self {
            rows,
            columns,
            steps: steps.min(PRODUCT_STEPS / (rows * columns)),
        }
    }

    fn on_a_plane(self, size: Size, place: &str) -> Generated {
        let grid = [256 * self.columns, self.rows];
        size.product(&grid, self, place, &self.steps.to_string())
    }

    fn on_a_line(self, size: Size, place: &str) -> Generated {
        let grid = [256 * self.columns * self.rows];
        size.product(&grid, self, place, &self.steps.to_string())
    }
}

fn products() -> impl Strategy<Value = Product> {
    (4..32u64, 4..32u64, 4..96u64)
        .prop_map(|(rows, columns, steps)| Product::new(rows, columns, steps))
}

/// Within the whole array, or within each of some blocks.
pub(super) fn mirrored() -> impl Strategy<Value = Generated> {
    (sizes(), select(vec![1, 1, 2, 8, 64])).prop_map(|(size, blocks)| {
        let block = size.elements / blocks;
        size.paired(&match blocks {
            1 => format!("{} - i", block - 1),
            _ => format!("i / {block} * {block} + {} - i % {block}", block - 1),
        })
    })
}

/// A butterfly flips one bit, and a bitonic merge all below it too.
pub(super) fn xor_paired() -> impl Strategy<Value = Generated> {
    (sizes(), 1..12u32, any::<bool>()).prop_map(|(size, below_top, merges)| {
        let bit = 1u64 << (size.elements.ilog2() - below_top);
        size.paired(&format!(
            "xor(i, {})",
            if merges { 2 * bit - 1 } else { bit }
        ))
    })
}

/// By columns in the load or in the store, or a matrix added to its transpose.
pub(super) fn transposed() -> impl Strategy<Value = Generated> {
    let choices = (sizes(), tiles(), select(vec![0, 1, 16]), 0..3);
    choices.prop_map(|(size, tile, padding, way)| {
        // Each lane has a line of its own, so there are fewer of them.
        let n = (size.elements.min(1 << 19).isqrt()).next_multiple_of(tile[0]);
        let pitch = n + padding;
        let (along, across) = (format!("y * {pitch} + x"), format!("x * {pitch} + y"));
        let body = match way {
            0 => format!("load a[{along}]; store b[{across}]"),
            1 => format!("load a[{across}]; store b[{along}]"),
            _ => format!("load a[{along}]; load a[{across}]; add_f32; store b[{along}]"),
        };
        size.kernel(&[n, n], &tile, &body)
    })
}

pub(super) fn tiled() -> impl Strategy<Value = Generated> {
    (sizes(), products()).prop_map(|(size, shape)| {
        shape.on_a_plane(size, "let row = blockIdx.y; let column = blockIdx.x")
    })
}

/// As Triton's product orders its workgroups.
pub(super) fn swizzled_in_groups() -> impl Strategy<Value = Generated> {
    (sizes(), products(), select(vec![2, 4, 8])).prop_map(|(size, shape, group)| {
        let (rows, in_group) = (shape.rows, group * shape.columns);
        let place = format!(
            "let first = blockIdx.x / {in_group} * {group}\n\
             let height = min({rows} - first, {group}); let within = blockIdx.x % {in_group}\n\
             let row = first + within % height; let column = within / height"
        );
        shape.on_a_line(size, &place)
    })
}

pub(super) fn swizzled_diagonally() -> impl Strategy<Value = Generated> {
    (sizes(), products()).prop_map(|(size, shape)| {
        let rows = shape.rows;
        let place =
            format!("let row = (blockIdx.x + blockIdx.y) % {rows}; let column = blockIdx.x");
        shape.on_a_plane(size, &place)
    })
}

pub(super) fn swizzled_by_xor() -> impl Strategy<Value = Generated> {
    (sizes(), products(), select(vec![4, 8])).prop_map(|(size, shape, span)| {
        let shape = Product::new(
            shape.rows.next_multiple_of(span),
            shape.columns,
            shape.steps,
        );
        let row = format!("xor(blockIdx.y, blockIdx.x % {span})");
        shape.on_a_plane(size, &format!("let row = {row}; let column = blockIdx.x"))
    })
}

/// A product's workgroups, or an outer product's work-items, numbered along one axis.
pub(super) fn flattened() -> impl Strategy<Value = Generated> {
    let product = (sizes(), products()).prop_map(|(size, shape)| {
        let n = shape.columns;
        let place = format!("let row = blockIdx.x / {n}; let column = blockIdx.x % {n}");
        shape.on_a_line(size, &place)
    });
    let outer = (sizes(), 100..5000u64).prop_map(|(size, n)| {
        let body = format!("load a[i / {n}]; load b[i % {n}]; mul_f32; store c[i]");
        size.linear(size.elements, &body)
    });
    prop_oneof![2 => product, 1 => outer]
}

/// A stream, and a table that repeats along it.
pub(super) fn periodic() -> impl Strategy<Value = Generated> {
    (sizes(), 1.0..9.0f64, select(vec![1, 1, 4, 49])).prop_map(|(size, halvings, run)| {
        let period = (size.elements as f64 / halvings.exp2()) as u64 / run + 1;
        let body = format!("load a[i]; load b[i / {run} % {period}]; add_f32; store c[i]");
        size.linear(size.elements, &body)
    })
}

/// A workgroup for each row of a padded matrix, whose rows differ in length, times a vector.
pub(super) fn ragged() -> impl Strategy<Value = Generated> {
    (sizes(), 600..6000u64, 1..500u64).prop_map(|(size, pitch, step)| {
        let (rows, workgroup) = (2 * size.elements / pitch + 1, size.workgroup);
        let body = format!(
            "let length = 1 + blockIdx.x * {step} * 37 % {pitch}\n\
             repeat ceil_div(length, {workgroup}) as k {{\n\
             \x20 let at = k * {workgroup} + threadIdx.x\n\
             \x20 if at < length {{ load a[blockIdx.x * {pitch} + at]; load b[at]; fma_f32 }}\n\
             }}\n\
             if threadIdx.x == 0 {{ store c[blockIdx.x] }}"
        );
        size.linear(rows * workgroup, &body)
    })
}

/// The first fields of each struct, one instruction for each, together or with waits between.
fn structs(access: &'static str, rest: &'static str) -> impl Strategy<Value = Generated> {
    let choices = (sizes(), 2..24u64, 1..8u64, select(vec!["unroll", "repeat"]));
    choices.prop_map(move |(size, fields, used, each)| {
        let between = if each == "repeat" { "; wait" } else { "" };
        let field = format!("{access} a[i * {fields} + f]{between}");
        let fields_used = format!("{each} {} as f {{ {field} }}", used.min(fields));
        size.linear(
            size.elements / fields,
            &rest.replace("FIELDS", &fields_used),
        )
    })
}

pub(super) fn struct_loads() -> impl Strategy<Value = Generated> {
    structs("load", "FIELDS\nadd_f32; store b[i]")
}

pub(super) fn struct_stores() -> impl Strategy<Value = Generated> {
    structs("store", "load b[i]; add_f32\nFIELDS")
}

/// Each workgroup reads its row twice, as a softmax does, or the grid's second half follows its first.
pub(super) fn read_twice() -> impl Strategy<Value = Generated> {
    let by_rows = (sizes(), 1..48u64).prop_map(|(size, trips)| {
        let at = format!("(blockIdx.x * {trips} + k) * blockDim.x + threadIdx.x");
        let body = format!(
            "repeat {trips} as k {{ load a[{at}]; add_f32 }}\nbarrier\n\
             repeat {trips} as k {{ load a[{at}]; mul_f32; store b[{at}] }}"
        );
        size.linear(size.elements / trips, &body)
    });
    let by_halves = sizes().prop_map(|size| {
        let half = size.elements / 2;
        let body = format!("load a[i < {half} ? i : i - {half}]; add_f32; store b[i]");
        size.linear(size.elements, &body)
    });
    prop_oneof![2 => by_rows, 1 => by_halves]
}

/// A star in two or three dimensions.
pub(super) fn stencil() -> impl Strategy<Value = Generated> {
    let choices = (sizes(), tiles(), 1..3u64, select(vec![1, 4, 16]), 0..17u64);
    choices.prop_map(|(size, tile, radius, planes, padding)| {
        let points = size.elements.min(1 << 19) / planes;
        let nx = points.isqrt().next_multiple_of(tile[0]);
        let ny = (points / nx).max(1).next_multiple_of(tile[1]);
        let pitch = nx + padding;
        let plane = pitch * ny;
        let mut body = format!("let at = (z + 2) * {plane} + y * {pitch} + x\nload a[at]\n");
        for step in &[1, pitch, plane][..if planes > 1 { 3 } else { 2 }] {
            for distance in (1..=radius).map(|points| points * step) {
                body += &format!("load a[at - {distance}]; load a[at + {distance}]\n");
            }
        }
        size.kernel(&[nx, ny, planes], &tile, &(body + "fma_f32 7; store b[at]"))
    })
}

/// A product whose loop grows or shrinks with the row.
pub(super) fn triangular() -> impl Strategy<Value = Generated> {
    (sizes(), 8..48u64, 4..24u64, any::<bool>()).prop_map(|(size, rows, columns, grows)| {
        let columns = columns.min(2 * PRODUCT_STEPS / (rows * rows));
        let shape = Product {
            rows,
            columns,
            steps: rows,
        };
        let trips = if grows { "row + 1" } else { "gridDim.y - row" };
        let place = "let row = blockIdx.y; let column = blockIdx.x";
        size.product(&[256 * columns, rows], shape, place, trips)
    })
}

/// Runs of lanes read a table at a hash of their id, or each lane at random.
pub(super) fn hashed_gather() -> impl Strategy<Value = Generated> {
    let choices = (sizes(), 32..256u64, select(vec![0, 1, 4, 16, 64]));
    choices.prop_map(|(size, thousands, run)| {
        let at = match run {
            0 => format!("random({})", size.elements),
            _ => format!(
                "xor(h, h >> 15) * 40503 / 256 % {} * {run} + i % {run}",
                size.elements / run
            ),
        };
        let hash = format!("let h = i / {} * 2654435761 & 0xffffffff", run.max(1));
        let body = format!("{hash}\nload b[i]; load a[{at}] dependent; store c[i]");
        size.linear(thousands * 1024, &body)
    })
}
