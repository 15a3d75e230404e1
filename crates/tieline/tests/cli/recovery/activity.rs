//! Activity: its feed, its search, and one conversation.

use super::*;

#[test]
fn the_feed_is_filtered_paged_and_searched_in_any_script_and_no_search_is_syntax() {
    let (world, ann, bob) = pair();
    bob.work();
    let bodies = ["認証トークンの期限", "ｶﾞｲﾄﾞを読む", r#"⚠️Café: "cart" NOT (price*)"#];
    let notes = bodies.map(|body| ann.tell("bob", body));
    let found = |search: &str| each(activity(&world, Some("message"), search), "/row/message/id");
    for (search, note) in [
        ("証", 0),
        ("認証", 0),
        ("ﾄｰｸﾝ 期限", 0),
        ("ガイド", 1),
        ("ＣＡＦＥ", 2),
        ("cart pri", 2),
        (r#""cart" NOT (price*"#, 2),
        (id(&notes[1]), 1),
    ] {
        assert_eq!(found(search), [id(&notes[note])], "{search}");
    }
    let many = "z y ".repeat(256);
    for search in
        ["証認", "cart OR 認証", "words:cart", "NEAR(a b)", "\"", "*", "^-", "\0", "\u{301}", "😀", &many]
    {
        assert_eq!(found(search), [""; 0], "{search}");
    }
    assert_eq!(found("api/ann").len(), 3);
    assert_eq!(each(activity(&world, Some("link"), ""), "/event"), ["active"]);

    let (all, mut paged, mut before) = (activity(&world, None, ""), Vec::new(), Value::Null);
    while paged.is_empty() || !before.is_null() {
        let mut page = call(&world, json!({ "activity": { "search": "", "before": before, "limit": 2 } }));
        paged.extend(each(page["entries"].take(), "/position"));
        before = page["next"].take();
    }
    assert_eq!((all.len(), paged), (6, each(all, "/position")));

    ann.tell("bob", &format!("{}needle{}", "藁 ".repeat(500), " hay".repeat(500)));
    let excerpt = activity(&world, None, "needle")[0]["row"]["message"].take();
    assert!(excerpt["is_cut"] == true && text(&excerpt["body"]).contains("needle"), "{excerpt}");
}

#[test]
fn a_conversation_has_each_messages_timeline_and_exports_its_texts_as_code() {
    let (world, ann, bob) = pair();
    world.json(&["connect", "ann", "bob", "--mode", "confirm"]);
    let request = ann.ask("bob", "Which harbour?");
    world.json(&["approve", id(&request), "--text", "Which port?\n```\n# <b>"]);
    world.reaches(&request, "delivered");
    let nudge = world.reaches(&world.json(&["nudge", id(&request)]), "delivered");
    let reply = bob.reply(&nudge, "8080");
    world.reaches(&request, "answered");
    assert_eq!(each(activity(&world, None, "which port"), "/subject"), [id(&request)]);

    let conversation = call(&world, json!({ "conversation": { "id": id(&reply) } }));
    let messages = &conversation["messages"];
    assert_eq!(each(messages.clone(), "/message/id"), [&request, &nudge, &reply].map(id));
    let mut events = each(messages[0]["timeline"].clone(), "/event");
    events.dedup();
    assert_eq!(
        events,
        ["queued", "edited", "approved", "queued", "delivering", "delivered", "nudged", "answered"]
    );
    let markdown = text(&conversation["markdown"]);
    for part in [
        "````\nWhich port?\n```\n# <b>\n````",
        "Before the person's edit:\n\n```\nWhich harbour?\n```",
        "queued: `The link is in confirm mode",
        "delivered: `The agent's transcript holds it.`",
    ] {
        assert!(markdown.contains(part), "{markdown}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_host_whose_name_looks_like_a_messages_id_is_an_entry_like_any_other() {
    let world = world();
    let _host = world.host("m-server01");
    assert!(each(activity(&world, None, ""), "/subject").contains(&"m-server01".into()));
}
