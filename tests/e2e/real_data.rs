//! Buffers with contents: NumPy arrays, sparse matrices, and what is assumed without them.

use crate::support::{Scratch, npy, number, refusal, run, words};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{Cursor, Write};

const KERNELS: &str = "predict examples/hip/spmv.s --device mi210 --workgroup 256 --launch cold";
const CSR: &str = "--kernel spmv --grid csr.rows --arg rows=csr.rows --arg offsets=csr.offsets \
                   --arg columns=csr.indices --arg values=csr.values";

fn integers(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    let bytes: Vec<_> = values.into_iter().flat_map(i32::to_le_bytes).collect();
    npy("<i4", &format!("{},", bytes.len() / 4), bytes)
}

fn market(rows: &[Vec<u64>]) -> String {
    let entries = (1..).zip(rows).flat_map(|(row, own)| {
        own.iter()
            .map(move |column| format!("{row} {}\n", column + 1))
    });
    let (side, count) = (rows.len(), rows.iter().map(Vec::len).sum::<usize>());
    format!("%%MatrixMarket matrix coordinate pattern general\n{side} {side} {count}\n")
        + &entries.collect::<String>()
}

fn fetched(output: &Value) -> f64 {
    1024.0 * number(&output["rows"][0]["counters"]["FETCH_SIZE"])
}

/// A cache of 128-byte lines that fetches their halves singly, and evicts the least recently used.
#[derive(Default)]
struct Cache {
    lines: HashMap<(u8, u64), (u64, [bool; 2])>,
    by_age: BTreeMap<u64, (u8, u64)>,
    clock: u64,
    fetched: f64,
}

impl Cache {
    fn touch(&mut self, array: u8, offset: u64, is_read: bool, size: usize) {
        let line = (array, offset / 128);
        let (age, halves) = self.lines.entry(line).or_default();
        self.clock += 1;
        self.by_age.remove(&std::mem::replace(age, self.clock));
        self.by_age.insert(self.clock, line);
        if !std::mem::replace(&mut halves[(offset / 64 % 2) as usize], true) && is_read {
            self.fetched += 64.0;
        }
        if self.lines.len() > size / 128 {
            self.lines.remove(&self.by_age.pop_first().unwrap().1);
        }
    }
}

/// The bytes that a product fetches, with the rows of each `resident` taking their entries in turn.
fn counted(rows: &[Vec<u64>], size: usize, resident: usize) -> f64 {
    let (mut cache, mut done) = (Cache::default(), 0);
    let starts = rows.iter().map(|own| {
        done += own.len() as u64;
        done - own.len() as u64
    });
    let rows: Vec<_> = (0..).zip(starts).zip(rows).collect();
    for some in rows.chunks(resident) {
        some.iter()
            .for_each(|((row, _), _)| cache.touch(0, 4 * row, true, size));
        for k in 0..some.iter().map(|(_, own)| own.len()).max().unwrap() {
            for &((_, start), own) in some.iter().filter(|(_, own)| k < own.len()) {
                let at = start + k as u64;
                for (array, offset) in [(1, 4 * at), (2, 8 * at), (3, 8 * own[k])] {
                    cache.touch(array, offset, true, size);
                }
            }
        }
        some.iter()
            .for_each(|((row, _), _)| cache.touch(4, 8 * row, false, size));
    }
    cache.fetched
}

#[test]
fn a_sparse_product_fetches_what_a_count_through_the_cache_gives() {
    // A small part of the card and of its L2 keeps the matrices small.
    let (side, size, resident) = (250_000, 1024 << 10, 2048);
    let mut random = StdRng::seed_from_u64(1);
    let banded: Vec<Vec<u64>> = (0..side)
        .map(|row| (0..4).map(|k| (row + k).min(side - 4 + k)).collect())
        .collect();
    let scattered = (0..side).map(|_| {
        let columns = (0..4).map(|_| random.random_range(0..side));
        Vec::from_iter(columns.collect::<BTreeSet<_>>())
    });
    let (folder, mut all) = (Scratch::new(), Vec::new());
    for rows in [banded, scattered.collect()] {
        let matrix = folder.file("a.mtx", market(&rows));
        let output = run(&format!(
            "{KERNELS} {CSR} --matrix {matrix} --set cus=1 --set l2.size_kib=1024"
        ));
        let wanted = counted(&rows, size, resident);
        assert!(
            (fetched(&output) / wanted - 1.0).abs() < 0.1,
            "{} against {wanted}",
            fetched(&output)
        );
        assert!(
            !output["warnings"].to_string().contains("assumed"),
            "{}",
            output["warnings"]
        );
        all.push(wanted);
    }
    assert!(all[1] > 2.0 * all[0]);
}

#[test]
fn one_long_row_is_found_wherever_it_is() {
    let folder = Scratch::new();
    let time = |long: u64| {
        let rows: Vec<Vec<u64>> = (0..20_000)
            .map(|row| {
                if row == 12_345 {
                    (0..long).collect()
                } else {
                    vec![row]
                }
            })
            .collect();
        let matrix = folder.file("a.mtx", market(&rows));
        number(&run(&format!("{KERNELS} {CSR} --matrix {matrix}"))["rows"][0]["predicted_ns"])
    };
    // Each entry takes two round trips of over 100 clocks.
    assert!(time(5000) - time(1) > 5000.0 * 200.0 / 1.7);
}

#[test]
fn a_symmetric_matrix_is_mirrored_however_it_is_saved() {
    let folder = Scratch::new();
    let loads = |text: &str| {
        let output = run(&format!(
            "{KERNELS} {CSR} --matrix {}",
            folder.file("a.mtx", text)
        ));
        output["rows"][0]["counters"]["SQ_INSTS_VMEM_RD"].clone()
    };
    let saved = "\u{feff}%%MatrixMarket matrix coordinate real Symmetric\r\n% a note\r\n\r\n3 3 3\r\n3 1 .5\r\n1 1 2\r\n2 1 1e3\r\n\r\n";
    assert_eq!(
        loads(saved),
        loads(&market(&[vec![0, 1, 2], vec![0], vec![0]]))
    );
    assert_eq!(
        loads(saved),
        loads(
            "%%MatrixMarket matrix coordinate complex hermitian\n3 3 3\n3 1 1 1\n1 1 2 0\n2 1 1 1"
        )
    );
    assert_ne!(loads(saved), loads(&saved.replace("Symmetric", "general")));
}

fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(format!("{name}.npy"), options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_matrix_is_the_same_in_every_kind_of_file() {
    let folder = Scratch::new();
    let rows = |matrix: &str| run(&format!("{KERNELS} {CSR} --matrix {matrix}"))["rows"].take();
    let text = market(&[vec![0], vec![2], vec![1]]);
    for file in ["unsigned", "latin-comment"] {
        assert_eq!(
            rows(&format!("tests/fixtures/arguments/{file}.mtx")),
            rows(&folder.file("a.mtx", &text))
        );
    }
    let text = market(&[vec![0, 1, 2], vec![], vec![0]]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let scipy = |format: &str, [(first, a), (second, b)]: [(&str, &[i32]); 2]| {
        let [a, b] = [a, b].map(|own| integers(own.iter().copied()));
        let shape = npy(
            "<i8",
            "2,",
            [3_i64, 3].into_iter().flat_map(i64::to_le_bytes),
        );
        npz(&[
            (first, a),
            (second, b),
            ("format", npy("|S3", "", format.bytes())),
            ("shape", shape),
        ])
    };
    let (gzip, plain) = (gzip.finish().unwrap(), rows(&folder.file("a.mtx", text)));
    for (name, bytes) in [
        ("a.mtx.gz", gzip.clone()),
        (
            "csr.npz",
            scipy(
                "csr",
                [("indptr", &[0, 3, 3, 4]), ("indices", &[2, 1, 0, 0])],
            ),
        ),
        (
            "csc.npz",
            scipy(
                "csc",
                [("indptr", &[0, 2, 3, 4]), ("indices", &[0, 2, 0, 0])],
            ),
        ),
        (
            "coo.npz",
            scipy("coo", [("row", &[2, 0, 0, 0]), ("col", &[0, 0, 1, 2])]),
        ),
    ] {
        assert_eq!(rows(&folder.file(name, bytes)), plain, "{name}");
    }
    let mut tar = vec![0; 512];
    tar[257..262].copy_from_slice(b"ustar");
    for (name, bytes, cause) in [
        (
            "cut.mtx.gz",
            gzip[..gzip.len() - 9].to_vec(),
            "cut.mtx.gz: ",
        ),
        ("a.tar", tar, "is a tar archive"),
        (
            "dia.npz",
            scipy("dia", [("offsets", &[0]), ("data", &[1])]),
            "save `matrix.tocsr()`",
        ),
        (
            "far.npz",
            scipy("coo", [("row", &[3]), ("col", &[0])]),
            "not those of a matrix",
        ),
        (
            "arrays.npz",
            npz(&[("a", integers([1]))]),
            "is no sparse matrix",
        ),
    ] {
        let message = refusal(&words(&format!(
            "{KERNELS} {CSR} --matrix {}",
            folder.file(name, bytes)
        )));
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn an_array_is_read_as_numpy_indexes_it_from_a_file_or_an_archive() {
    let folder = Scratch::new();
    let lookup =
        |contents: &str| format!("{KERNELS} --kernel lookup<int> --grid 24576 --arg 0={contents}");
    let rows = |contents: &str| run(&lookup(contents))["rows"].take();
    let ascending = || integers(0..24576);
    let plain = rows(&folder.file("c.npy", ascending()));
    let by_columns = (0..24576_i32).map(|at| at % 3 * 8192 + at / 3 % 64 * 128 + at / 192);
    let mut fortran = npy("<i4", "3, 64, 128", by_columns.flat_map(i32::to_le_bytes));
    assert_ne!(rows(&folder.file("shuffled.npy", &fortran)), plain);
    let order = fortran
        .windows(5)
        .position(|word| word == b"False")
        .unwrap();
    fortran[order..][..5].copy_from_slice(b"True ");
    assert_eq!(rows(&folder.file("f.npy", fortran)), plain);
    assert_eq!(
        rows(&folder.file("one.npz", npz(&[("a", ascending())]))),
        plain
    );
    let two = folder.file(
        "two.npz",
        npz(&[("zeros", integers([0])), ("all", ascending())]),
    );
    assert_eq!(rows(&format!("{two}:all")), plain);
    for (name, cause) in [
        ("", "two.npz:NAME; choose from zeros, all"),
        (":al", "has no array `al`"),
    ] {
        assert!(refusal(&words(&lookup(&format!("{two}{name}")))).contains(cause));
    }
}

#[test]
fn a_file_that_does_not_fit_names_its_argument() {
    let folder = Scratch::new();
    let table = folder.file("table.npy", npy("<f4", "100,", [0; 400]));
    let lookup = |contents: Vec<u8>| {
        let indexes = folder.file("indexes.npy", contents);
        format!("{KERNELS} --kernel lookup<int> --grid 65536 --arg 0={indexes} --arg table={table}")
    };
    let with =
        |stray: i32| integers((0..65536).map(|at| if at == 40_001 { stray } else { at % 100 }));
    assert!(fetched(&run(&lookup(with(99)))) < 1.01 * 4.0 * 65536.0);
    let cases = [
        (
            with(100),
            "argument 1 (float const* table): index 100 leaves",
        ),
        (with(-3), "argument 1 (float const* table): index -3 leaves"),
        (
            integers([0; 65535]),
            "argument 0 (int const* indexes): index 65535 leaves",
        ),
        (
            npy("<i8", "1,", [0; 8]),
            "indexes): it points at int32, and",
        ),
        (npy("<f4", "1,", [0; 4]), "holds float32"),
        (npy(">i4", "1,", [0; 4]), "big-endian"),
        (
            npy("<i4", "4611686018427387904,", [0; 4]),
            "its header promises",
        ),
        (npy("|O", "1,", [0; 8]), "indexes): "),
        (b"1,2,3".to_vec(), "not a NumPy array"),
    ];
    for (contents, cause) in cases {
        let message = refusal(&words(&lookup(contents)));
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_bad_matrix_is_refused_at_its_line() {
    let (folder, banner) = (
        Scratch::new(),
        "%%MatrixMarket matrix coordinate real general\n",
    );
    let cases = [
        (String::new(), "a.mtx:1: expected `%%MatrixMarket"),
        (banner.to_owned(), "has no sizes"),
        (
            format!("{banner}2 2 1\n3 1 1.0"),
            "a.mtx:3: expected a row from 1 to 2",
        ),
        (
            format!("{banner}2 2 99999999999999\n1 1 1.0"),
            "a.mtx:2: promises",
        ),
        (
            format!("{banner}9999999999 2 0"),
            "a.mtx:2: expected the numbers",
        ),
        (
            format!("{banner}2 2 1\n1 1"),
            "a.mtx:3: the entry lacks its real value",
        ),
    ];
    for (text, cause) in cases {
        let message = refusal(&words(&format!(
            "{KERNELS} {CSR} --matrix {}",
            folder.file("a.mtx", text)
        )));
        assert!(message.contains(cause), "{cause}: {message}");
    }
    assert!(refusal(&words(&format!("{KERNELS} {CSR}"))).contains("`csr.rows` needs --matrix"));
}

#[test]
fn assumptions_follow_the_width_of_an_index_and_can_be_set_for_one_load() {
    let lookup = |flags: &str| run(&format!("{KERNELS} --grid 1<<24 --kernel {flags}"));
    let (narrow, wide, items) = (lookup("char"), lookup("lookup<int>"), f64::from(1 << 24));
    assert!(fetched(&narrow) < 1.01 * items && fetched(&wide) > 40.0 * items);
    assert!(
        narrow["warnings"]
            .to_string()
            .contains("the 256 elements of its index")
    );
    let warning = wide["warnings"].to_string();
    let line = warning
        .split_once("at line ")
        .unwrap()
        .1
        .split_once(':')
        .unwrap()
        .0;
    let own = lookup(&format!(
        "lookup<int> --assume addresses@{line}=contiguous --assume addresses=same"
    ));
    assert!((fetched(&own) / (8.0 * items) - 1.0).abs() < 0.01);
    let stray = format!("{KERNELS} --grid 256 --kernel char --assume span@{line}=64");
    assert!(refusal(&words(&stray)).contains("no memory or LDS instruction"));
}
