use super::samples::{V1, database};
use super::*;
use crate::trace::ReadOptions;
use std::sync::{Arc, Mutex};

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(
        format!("{V1}{}", "x".repeat(5 << 20)),
        ":4: the line is longer than the limit",
    );
    assert_refused(
        "Index,KernelName,".repeat(20_000),
        "more than the limit of 32768 columns",
    );
    let padding = gzip(format!("{}\n", " ".repeat(1 << 20))).repeat(40);
    assert_refused([gzip(V1), padding].concat(), "unpacks past the limit");
    let endless = "CREATE VIEW kernels AS WITH RECURSIVE k(name) AS \
                   (SELECT 'k' UNION ALL SELECT name FROM k) SELECT * FROM k;";
    assert_refused(database(endless), "one row for each byte");
    let barren = endless.replace("* FROM k", "* FROM k WHERE name = ''");
    assert_refused(database(&barren), "1000 steps for each byte");
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(17 << 30).unwrap();
    let refusal = Trace::read(sparse.path()).unwrap_err();
    assert!(
        refusal
            .to_string()
            .ends_with("larger than the limit of 16 GiB")
    );
}

#[test]
fn progress_rises_to_the_size_of_the_input() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = reports.clone();
    let options =
        ReadOptions::default().progress(move |done, all| log.lock().unwrap().push((done, all)));
    Trace::read_with(folder(&[("a.csv", V1), ("b.csv", V1)]).path(), &options).unwrap();
    let (reports, size) = (reports.lock().unwrap(), 2 * V1.len() as u64);
    assert!(reports.len() > 2 && reports.is_sorted());
    assert_eq!(reports.last(), Some(&(size, size)));
}
