use agentbean_domain::{
    contracts::OptionKind,
    grants::{Term, TermError, options},
};

#[test]
fn an_approval_is_for_one_use_unless_it_names_minutes() {
    let term = |once, minutes| Term::new(once, minutes).map(|term| (term.once, term.minutes));
    assert_eq!(term(None, None), Ok((true, 60)));
    assert_eq!(term(None, Some(5)), Ok((false, 5)));
    assert_eq!(term(Some(true), Some(5)), Ok((true, 5)));
    for (once, minutes) in [(Some(false), None), (None, Some(0)), (Some(true), Some(1441))] {
        assert_eq!(term(once, minutes), Err(TermError));
    }
}

#[test]
fn each_option_stands_for_what_its_kind_says() {
    for option in options() {
        let term = Term::of_option(&option.option_id);
        assert_eq!(term.is_some(), option.kind.allows());
        assert_eq!(term.is_some_and(|term| term.once), option.kind == OptionKind::AllowOnce);
    }
}
