//! At every stop of every lesson and myth, whatever the prose points to can be seen.

use super::{Browser, Site};

/// Defines `unseen()`: what the guide's words name, and the window does not show.
const LOOK: &str = r#"
    const find = selector => document.querySelector(selector);
    const all = selector => [...document.querySelectorAll(selector)];
    const isPhone = innerWidth < 1000;
    // A phone scrolls its page, so there a thing need only be whole within its row.
    const shows = it => {
        if (!it?.checkVisibility()) return false;
        const box = it.getBoundingClientRect();
        const within = frame => box.left >= frame.left - 2 && box.right <= frame.right + 2
            && box.top >= frame.top - 2 && box.bottom <= frame.bottom + 2;
        const frames = [it.parentElement.closest('[data-server], .client, #why, #guide')].filter(Boolean);
        const view = { left: 0, right: innerWidth, top: isPhone ? -1e6 : 0, bottom: isPhone ? 1e6 : innerHeight };
        return box.width > 0 && within(view) && frames.every(frame => within(frame.getBoundingClientRect()));
    };
    const unseen = () => {
        const isIntroduction = find('#why').dataset.step == '0' && !find('#guide q');
        const prose = [find('#guide .words p:not(.pending)'), find('#guide q') && find('#guide .words p + p'),
            isIntroduction && find('#why h2 + p')].filter(Boolean);
        const text = prose.map(it => it.textContent).join(' '), missing = [];
        const need = (what, holds) => holds || missing.push(what);
        const named = pattern => new Set(text.match(pattern) ?? []);
        for (const it of all('#guide .words > p, #guide button, [data-action=back], [data-action=step]'))
            need(it.textContent, shows(it));
        if (find('.majorities, .elections, .canvas')) return missing;
        for (const name of named(/\bS\d\b/g)) {
            const card = find(`[data-server="${name[1]}"]`);
            need(name, shows(card) && shows(card.querySelector('.state, .absence')));
        }
        const figures = all('.cell > span, .slab, .zxid, .window-label, #why .operands, #why .value');
        const logged = zxid => all('.cell').some(it => covers(it.title.split(' ')[0], zxid));
        const covers = (range, zxid) => {
            const rank = text => text.split(':').reduce((epoch, counter) => epoch * 1e6 + +counter);
            const [first, last = first] = range.split('-').map(rank);
            return first <= rank(zxid) && rank(zxid) <= last;
        };
        // A zxid that no log holds yet, or any more, has nothing to show.
        for (const zxid of named(/\b\d+:[1-9]\d*\b/g))
            need(zxid, !logged(zxid) || figures.some(it => new RegExp(`\\b${zxid}\\b`).test(it.textContent) && shows(it)));
        if (find('.clients')) {
            for (const name of named(/\b(alice|bob)\b/g)) need(name, shows(find(`[data-client=${name}] .who`)));
            for (const path of isIntroduction ? [] : named(/\/[a-z]+/g))
                need(path, all(`.stage [data-znode="${path}"] .znode`).some(shows));
        }
        if (/clock/.test(text)) need('the clock', all('.clock').some(shows));
        if (/\bround \d/.test(text)) need('a round', all('.counter.round').some(shows));
        if (/\bepoch \d/.test(text)) need('an epoch', all('.counter.epoch').some(shows));
        if (/ballot box/.test(text) && !isIntroduction && !find('[data-lesson-done]')) need('a ballot box', all('.stage .slots').some(shows));
        for (const it of all('.acting, #why .decides')) need(it.className, shows(it) || !it.checkVisibility());
        const hasText = it => [...it.childNodes].some(node => node.nodeType == 3 && node.data.trim());
        for (const it of all('main *').filter(it => hasText(it) && parseFloat(getComputedStyle(it).fontSize) < 12))
            need(`small print: ${it.outerHTML}`, !it.checkVisibility());
        return missing;
    };
    const settle = async () => { await drawn(); await new Promise(requestAnimationFrame); await drawn(); };
    const faults = [];
    const look = () => faults.push(...unseen().map(it => `${location.hash} at ${find('#why').dataset.step}: ${it}`));"#;

const LESSON: &str = "
    for (let stops = 0; stops < 40; stops++) {
        await settle();
        look();
        if (find('[data-lesson-done]')) return faults;
        (find('[data-answer][aria-disabled=false]') ?? find('[data-action=continue]')).click();
    }
    return ['no ending']";

fn look_at_every_stop(width: u32, height: u32, present: bool) {
    let (site, browser) = (Site::export(), Browser::start());
    browser.resize(width, height);
    browser.open(&site.url("?lang=en#/myths"));
    let myths = browser.each::<String>(".myths a.button", "it.hash");
    browser.open(&site.url("?lang=en#/lessons"));
    let mut lessons = browser.each::<String>(".course a", "it.hash");
    lessons.extend(
        ["startup-3-together", "sync-disk-diff", "lone-leader"].map(|id| format!("#/lesson/{id}")),
    );
    assert!(myths.len() > 20 && lessons.len() > 20);
    let walks = lessons.iter().map(|link| (link, LESSON));
    let mut faults = Vec::new();
    for (link, walk) in
        walks.chain(myths.iter().map(|link| (link, "await settle(); look(); return faults")))
    {
        browser.run::<()>(&format!("location.hash = '{link}'"));
        browser.await_element(if link.contains("myth=") {
            "#guide q"
        } else {
            "#why[data-step='0']"
        });
        if present && !browser.has("[data-present]") {
            browser.press('p', 1);
        }
        faults.extend(browser.run::<Vec<String>>(&format!("{LOOK} {walk}")));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn on_a_phone() {
    look_at_every_stop(390, 844, false);
}

#[test]
fn on_a_short_screen() {
    look_at_every_stop(1366, 650, false);
}

#[test]
fn on_a_projector() {
    look_at_every_stop(1280, 720, true);
}
