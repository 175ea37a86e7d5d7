//! Reading files.

use agentbean_permissions::*;
use proptest::prelude::*;

use crate::rig::*;

#[test]
fn every_saved_form_reads_and_searches_alike() {
    let text = "première\n\n刷新令牌 🫘\nlast";
    let rig = Rig::new(&[]);
    for bytes in saved_forms(text) {
        rig.write("f", &bytes);
        let file = rig.engine.run(TRUSTED, ReadFile::new(path("f"))).unwrap();
        assert_eq!(
            (&*file.text, file.start_line, file.end_line, file.total_lines),
            (text, 1, 4, 4)
        );
        assert_eq!(rig.grep(find("令牌")), ["f:3:刷新令牌 🫘"]);
        assert_eq!(rig.grep(Search { regex: true, ..find("^p.*e$") }), ["f:1:première"]);
        assert_eq!(rig.grep(Search { regex: true, ..find("^$") }), ["f:2:"]);
    }
}

#[test]
fn a_credential_is_withheld_in_every_saved_form_and_from_every_range() {
    let rig = Rig::new(&[]);
    for bytes in saved_forms(&format!("harmless\n{}", made_up_key())) {
        rig.write("notes.md", bytes);
        let first_line = ReadFile { line_count: Some(1), ..ReadFile::new(path("notes.md")) };
        let refusal = rig.engine.run(TRUSTED, first_line).unwrap_err();
        assert_eq!(refusal.code(), "file.credential");
        assert!(!refusal.to_string().contains("MII"));
    }
}

#[test]
fn what_is_not_text_is_refused_with_its_cause() {
    let rig = Rig::new(&[]);
    let cases: [(&[u8], _, _); 7] = [
        (b"\x7fELF\0\0", "file.binary", "binary"),
        (b"h\0i\0", "file.binary", "UTF-16 without"),
        (b"caf\xe9\n", "file.encoding", "Windows-1252"),
        (b"\xff\xfe\0\0h\0\0\0", "file.encoding", "UTF-32"),
        (b"\xff\xfeh\0i", "file.encoding", "damaged UTF-16"),
        (b"\xff\xfe\0\xd8", "file.encoding", "damaged UTF-16"),
        (&[b'x'; MAX_FILE_BYTES + 1], "file.too_large", "1 MiB"),
    ];
    for (bytes, code, cause) in cases {
        rig.write("f", bytes);
        let refusal = rig.engine.run(TRUSTED, ReadFile::new(path("f"))).unwrap_err();
        assert_eq!(refusal.code(), code);
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn a_wrong_target_says_what_it_is() {
    let rig = Rig::new(&[("a/f", "")]);
    assert_eq!((rig.read("a"), rig.read("")), (Err("path.not_a_file"), Err("path.not_a_file")));
    for name in ["g", "a/f/g", "b/f", &"x".repeat(300)] {
        assert_eq!(rig.read(name), Err("path.not_found"));
    }
    let listed = rig.engine.run(TRUSTED, ListFiles::new(path("a/f")));
    assert_eq!(coded(listed), Err("path.not_a_directory"));
}

#[test]
fn line_ranges() {
    let rig = Rig::new(&[("f", "1\n2\n3\n"), ("empty", "")]);
    let read = |name, start_line, line_count| {
        let query = ReadFile { start_line, line_count, ..ReadFile::new(path(name)) };
        let file = coded(rig.engine.run(TRUSTED, query))?;
        assert_eq!(file.next_cursor, None);
        Ok((file.text, file.start_line, file.end_line, file.total_lines))
    };
    assert_eq!(read("f", Some(2), Some(1)), Ok(("2\n".into(), 2, 2, 3)));
    assert_eq!(read("f", Some(2), Some(u32::MAX)), Ok(("2\n3\n".into(), 2, 3, 3)));
    assert_eq!(read("f", Some(u32::MAX), Some(u32::MAX)), Ok((String::new(), 4, 3, 3)));
    assert_eq!(read("empty", None, None), Ok((String::new(), 1, 0, 0)));
    assert_eq!(read("f", Some(0), None), Err("query.invalid"));
    assert_eq!(read("f", None, Some(0)), Err("query.invalid"));
}

/// The fault "flooded context".
#[test]
fn a_line_of_a_megabyte_comes_in_bounded_pages() {
    for unit in ["x", "令", "\"", "\u{1}"] {
        let line = unit.repeat(MAX_FILE_BYTES / unit.len());
        let rig = Rig::new(&[("f", &line)]);
        let json_size = |page: &FileText| serde_json::to_string(&page.text).unwrap().len() - 2;

        let first = rig.engine.run(TRUSTED, ReadFile::new(path("f"))).unwrap();
        assert!(json_size(&first) <= DEFAULT_ANSWER_BYTES && first.next_cursor.is_some());

        let pages = rig.read_pages(ReadFile { max_bytes: usize::MAX, ..ReadFile::new(path("f")) });
        assert!(pages.iter().all(|it| json_size(it) <= MAX_ANSWER_BYTES && it.end_line == 1));
        assert!(pages.into_iter().map(|page| page.text).collect::<String>() == line);
    }
}

#[test]
fn a_cursor_fits_only_its_own_file_and_text() {
    let text = "line\n".repeat(100);
    let rig = Rig::new(&[("f", &text), ("g", &text)]);
    let read = |name, cursor: &str| {
        let query =
            ReadFile { cursor: Some(cursor.into()), max_bytes: 64, ..ReadFile::new(path(name)) };
        coded(rig.engine.run(TRUSTED, query))
    };
    let cursor = read("f", "").unwrap().next_cursor.unwrap();
    assert_eq!(read("f", &cursor).unwrap().start_line, 11);
    for (name, cursor) in [("g", &*cursor), ("f", &cursor[1..]), ("f", "../x"), ("f", "令")] {
        assert_eq!(read(name, cursor), Err("cursor.invalid"));
    }
    rig.write("f", text.to_uppercase());
    assert_eq!(read("f", &cursor), Err("cursor.invalid"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn pages_join_into_the_lines_asked_for(
        text in "([a令\"\t]{0,40}\n?){0,12}",
        start in 1..8_u32,
        count in prop::option::of(1..8_u32),
        max_bytes in 0..200_usize,
    ) {
        let rig = Rig::new(&[("f", &text)]);
        let query = ReadFile { start_line: Some(start), line_count: count, max_bytes, ..ReadFile::new(path("f")) };
        let lines = || text.split_inclusive('\n');
        let expected: String = lines().skip(start as usize - 1).take(count.unwrap_or(99) as usize).collect();

        let mut joined = String::new();
        for page in rig.read_pages(query) {
            prop_assert_eq!(page.total_lines as usize, lines().count());
            if !expected.is_empty() {
                prop_assert_eq!(page.start_line, start + joined.matches('\n').count() as u32);
                prop_assert_eq!((page.end_line + 1 - page.start_line) as usize, page.text.lines().count());
            }
            joined += &page.text;
        }
        prop_assert_eq!(joined, expected);
    }
}
