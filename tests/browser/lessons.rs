//! The lessons, the myths and the glossary.

use super::{Browser, Key, Site};

const REVEAL: &str = "[data-action=reveal]";

/// Takes a lesson to its end with a clicker's PageDown alone and, if `back`, to its
/// start again with ←. Returns what was wrong on the way.
const WALK: &str = r##"
    const find = selector => document.querySelector(selector);
    const step = () => +find('#why').dataset.step;
    const press = key => dispatchEvent(new KeyboardEvent('keydown', { key }));
    // Yew puts off drawing when it has been busy for a frame.
    const leave = async before => {
        for (const deadline = Date.now() + 60000; step() == before; await new Promise(done => setTimeout(done)))
            if (Date.now() > deadline) throw new Error(`stuck at step ${before}`);
    };
    const faults = [];
    let moves = 0, questions = 0;
    for (; !find('[data-lesson-done]'); moves++) {
        if (moves > 200) return ['no ending'];
        const before = step(), reveal = find('[data-action=reveal]');
        const words = find('#why').textContent.replace(find('.source')?.textContent ?? '', '') + find('#guide').textContent;
        if (!find('#why h2')?.textContent) faults.push(`step ${before} has no headline`);
        if (/(lesson|guide|why|term)-[a-z]|[{}]/.test(words)) faults.push(`a message is missing: ${words}`);
        if (/[\u4e00-\u9fff]/.test(find('#guide').textContent) != chinese) faults.push(`wrong language: ${words}`);
        if (!reveal != !find('[data-answer][aria-disabled=false]')) faults.push(`reveal at step ${before}`);
        if (reveal) questions++;
        press('PageDown');
        await leave(before);
        // Step 0 is the start of the next part.
        if (step() != before + 1 && step() != 0) faults.push(`from step ${before} to ${step()}`);
    }
    if (!questions) faults.push('no question');
    if (!find('[data-lesson-done] a[href^="#/sandbox?"]')) faults.push('no way to the sandbox');
    if (back) {
        while (moves--) {
            const before = step();
            press('ArrowLeft');
            await leave(before);
        }
        if (find('[data-action=back]').ariaDisabled != 'true') faults.push(`← stopped at step ${step()}`);
    }
    return faults"##;

fn walk_every_lesson(language: &str) {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url(&format!("?lang={language}#/lessons")));
    let mut links = browser.each::<String>(".course a", "it.hash");
    assert_eq!(links.len(), 29);
    assert_eq!(links[..3], ["#/lesson/why-a-leader", "#/lesson/startup-3", "#/lesson/startup-5"]);
    links.extend(
        ["startup-3-together", "sync-disk-diff", "lone-leader"].map(|id| format!("#/lesson/{id}")),
    );
    for link in links {
        browser.run::<()>(&format!("location.hash = '{link}'"));
        browser.await_element("#why[data-step='0']");
        // Going back is the same code everywhere, so one lesson of several parts will do.
        let (chinese, back) = (language == "zh", link.ends_with("rounds"));
        let faults: Vec<String> =
            browser.run(&format!("const chinese = {chinese}, back = {back}; {WALK}"));
        assert_eq!(faults, [""; 0], "{link}");
        browser.run::<()>("location.hash = '#/lessons'");
        browser.await_element(".course");
    }
    browser.open(&site.url("#/lessons"));
    assert_eq!(browser.each::<bool>(".course a", "'done' in it.dataset"), [true; 29]);
}

#[test]
fn every_lesson_walks_to_its_end_in_english() {
    walk_every_lesson("en");
}

#[test]
fn every_lesson_walks_to_its_end_in_chinese() {
    walk_every_lesson("zh");
}

#[test]
fn a_wrong_answer_meets_its_misconception_and_the_ending_opens_the_sandbox() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("?lang=en#/lessons"));
    assert!(!browser.has("[data-done]"));
    browser.click("a[href='#/lesson/zxid-beats-id']");
    browser.click("[data-action=continue]");
    browser.await_element(REVEAL);
    let asked_at = browser.step();
    // One → too many only leads to the answers.
    browser.press(Key::Right, 1);
    assert!(browser.has("[data-answer]:focus"));
    browser.press(Key::End, 1);
    assert!(browser.has(REVEAL) && browser.text(".timeline").contains("until you predict"));

    browser.click("[data-answer=b]");
    browser.await_text("#guide", "The id only breaks ties");
    assert!(!browser.has(REVEAL) && browser.has("[data-action=continue]:focus"));
    browser.click("[data-action=language]");
    browser.await_text("#guide", "ID 只用来打破平局");
    assert_eq!(browser.step(), asked_at);

    browser.press(Key::End, 1);
    browser.await_element("[data-lesson-done]");
    let ending = (browser.step(), browser.states());
    browser.click("[data-lesson-done] a[href^='#/sandbox']");
    browser.await_element("[data-action=set-up]");
    browser.await_element(&format!("#why[data-step='{}']", ending.0));
    assert_eq!(browser.states(), ending.1);
    browser.open(&site.url("#/lessons"));
    assert_eq!(browser.each::<String>("[data-done]", "it.hash"), ["#/lesson/zxid-beats-id"]);
    browser.click("[data-action=clear-done]");
    assert!(!browser.has("[data-done]"));
}

#[test]
fn the_reader_keeps_control_of_a_lesson() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("?lang=en#/lessons"));
    browser.click("a[href='#/lesson/zxid-beats-id']");
    browser.click("#why [data-term]");
    browser.click("[data-action=continue]");
    assert!(!browser.has(".panel-heading"), "a definition hides the next explanation");
    browser.run::<()>(
        "document.querySelector('[data-answer]').dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 2 }))",
    );
    assert!(browser.has(REVEAL), "the second half of a double click answered");
    browser.press('b', 1);
    browser.await_text("#guide", "The id only breaks ties");
    browser.click("[data-action=play]");
    browser.click("[data-action=continue]");
    assert_eq!(browser.text("[data-action=play]"), "Play");

    browser.click("[data-action=language]");
    browser.click("[data-action=present]");
    browser.back();
    browser.await_element(".course");
    assert!(!browser.has("[data-present]"));
    assert_eq!(
        browser.run::<String>("return location.search + location.hash"),
        "?lang=zh#/lessons"
    );

    // A myth's link lands at the end of this lesson, which is then not done.
    browser.open(&site.url("#/lesson/rounds?myth=round-is-epoch"));
    browser.click("[data-action=continue]");
    browser.await_element("[data-lesson-done]");
    browser.open(&site.url("#/lessons"));
    assert!(!browser.has("[data-done]"));
}

#[test]
fn a_myth_leads_to_its_step_and_a_term_to_the_glossary() {
    let (site, browser) = (Site::export(), Browser::start());
    browser.open(&site.url("?lang=en#/myths"));
    browser.click("a[href$='myth=highest-zxid']");
    browser.await_text("#guide", "The highest zxid always wins");
    assert_eq!(browser.text("#why .decides th"), "Peer epoch");

    browser.click("[data-server='3'] [data-term=round]");
    browser.await_text("#why", "logicalclock");
    browser.click("#why a:not(.term)[href^='#/glossary']");
    browser.await_text(".sought dt", "Round");
    assert_eq!(browser.text(".states rect + text"), "LOOKING\nLEADING\nFOLLOWING\nOBSERVING");

    // The blocked port is the answer, so it shows only afterwards.
    browser.open(&site.url("#/lesson/ports"));
    assert!(!browser.has("[data-fault]"));
    browser.click("[data-answer=c]");
    browser.await_element("[data-fault]");
}
