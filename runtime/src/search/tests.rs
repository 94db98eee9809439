use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::declaration::{Api, Tool};

type Plain = Tool<()>;

const fn read(name: &'static str, route: &'static str, description: &'static str) -> Plain {
    Tool::read(name, route).description(description)
}

const fn write(name: &'static str, route: &'static str, description: &'static str) -> Plain {
    Tool::write(name, route).description(description)
}

#[rustfmt::skip]
static LIBRARY: Group = Group { name: "library", description: "", tools: &[
    &read("search_books", "GET /search/books", "Search the books.").declaration,
    &read("get_book", "GET /books/{id}", "Get a book.").declaration,
    &read("list_reviews", "GET /books/{id}/reviews", "List a book's reviews.").declaration,
    &write("create_review", "POST /books/{id}/reviews", "Create a review.").declaration,
    &read("list_images", "GET /books/{id}/images", "List images.").declaration,
    &read("list_shelves", "GET /shelves", "List public racks.").declaration,
    &read("list_own_shelves", "GET /me/shelves", "List racks.").declaration,
    &write("empty_shelf", "DELETE /shelves/{id}/content", "Empty a shelf.").declaration,
    &read("get_me", "GET /me", "Get the current user.").declaration,
    &read("list_followers", "GET /followers", "List followers.").declaration,
    &read("op_16", "GET /x16", "The database of releases and licenses.").declaration,
]};

#[rustfmt::skip]
static SHOP: Group = Group { name: "shop", description: "", tools: &[
    &read("list_orders", "GET /orders", "List orders.").declaration,
    &write("create_order", "POST /orders", "Create an order.").declaration,
    &write("update_order", "PATCH /orders/{id}", "Update an order.").declaration,
    &write("delete_order", "DELETE /orders/{id}", "Delete an order.").declaration,
    &write("delete_order_note", "DELETE /orders/{id}/note", "Delete an order's note.").declaration,
    &read("get_parcel", "GET /orders/{id}/parcel", "Where a parcel is.").declaration,
    &write("op_17", "POST /x17", "Issue a credit memo.")
        .keywords(&["goodwill", "补偿"]).declaration,
    &read("op_18", "GET /x18", "查询仓位盘点结果。").declaration,
    &write("op_19", "POST /x19", "新建优惠券。").declaration,
]};

const SEARCH: &str = r#"
["search_books",{"lists":true}]
["get_book",{"fields":"title pages","id_sources":[{"argument":"id","tools":["search_books"]}]}]
["list_reviews",{"lists":true,"id_sources":[{"argument":"id","tools":["search_books"]}]}]
["list_images",{"lists":true,"id_sources":[{"argument":"id","tools":["search_books"]}]}]
["empty_shelf",{"id_sources":[{"argument":"id","tools":["list_shelves","list_own_shelves"]}]}]
["update_order",{"fields":"coupon","choices":"EXPEDITED"}]
["delete_order_note",{"id_sources":[{"argument":"id","tools":["list_orders"]}]}]
["get_parcel",{"id_sources":[{"argument":"id","tools":["list_orders"]}]}]
"#;

static API: Api = Api {
    name: "shop-mcp",
    version: "1",
    groups: &[&LIBRARY, &SHOP],
    service: r#"{"title": "Bookish"}"#,
    definitions: "",
    schemas: "",
    search: SEARCH,
    paths: "",
};

fn search_in(group: Option<&str>, limit: usize, hidden: &str, query: &str) -> Vec<&'static str> {
    let catalog = Catalog::new(&API).unwrap();
    let index = Index::new(&catalog, catalog.tools());
    let hits = index.search(query, group, limit, &|tool| tool.name != hidden);
    hits.iter().map(|tool| tool.name).collect()
}

fn search(query: &str) -> Vec<&'static str> {
    search_in(None, 5, "", query)
}

/// Each request's hits open with the names after it.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (request, expected) in cases {
        let expected: Vec<_> = expected.split(' ').collect();
        let hits = search(request);
        assert!(hits.starts_with(&expected), "{request}: {hits:?}");
    }
}

#[test]
fn the_verb_chooses_among_the_tools_of_a_resource() {
    check(&[
        ("orders", "list_orders"),
        ("which orders came in today?", "list_orders"),
        ("Hi, could you please place an order", "create_order"),
        ("I'd like to amend the order", "update_order"),
        ("get rid of that order", "delete_order"),
        ("remove Fragile from the order", "update_order"),
        ("my racks", "list_own_shelves"),
        ("get a book", "get_book"),
        ("erase the note on the order", "delete_order_note"),
    ]);
}

#[test]
fn words_match_in_other_forms_and_spellings() {
    check(&[
        ("reviewed", "list_reviews"),
        ("any pictures?", "list_images"),
        ("the parcle", "get_parcel"),
        ("databse", "op_16"),
        ("relaeses", "op_16"),
        ("licneses", "op_16"),
        ("Show a Picture", "list_images"),
        ("SHOW THE PARCEL", "get_parcel"),
        ("as goodwill", "op_17"),
        ("who am I", "get_me"),
    ]);
}

#[test]
fn a_tool_that_is_named_comes_first() {
    check(&[
        ("get_book", "get_book"),
        (" `deleteOrder` ", "delete_order"),
        ("op_19", "op_19"),
    ]);
}

#[test]
fn chinese_works_on_english_and_chinese_tools() {
    check(&[
        ("请帮我删除这个订单", "delete_order"),
        ("有哪些订单？", "list_orders"),
        ("给他一点补偿", "op_17"),
        ("盘点得怎么样", "op_18"),
        ("创建一个折扣", "op_19"),
        ("make a coupon", "op_19"),
        ("《活着》有哪些图片", "list_images search_books"),
    ]);
}

#[test]
fn an_id_source_follows_its_hit() {
    check(&[
        ("show me pictures of Moby Dick", "list_images search_books"),
        ("pictures of \"The Last Order\"", "list_images search_books"),
        ("track down Ada's parcel", "get_parcel list_orders"),
        (
            "empty the Poetry shelf",
            "empty_shelf list_shelves list_own_shelves",
        ),
    ]);
}

#[test]
fn each_step_of_a_request_gets_a_tool() {
    let hits = search_in(
        None,
        3,
        "",
        "delete the note on my last order, then show the followers",
    );
    assert_eq!(hits[0], "delete_order_note");
    assert!(
        hits.contains(&"list_followers") && hits.contains(&"list_orders"),
        "{hits:?}"
    );
}

#[test]
fn arguments_and_their_values_count() {
    check(&[
        ("expedite an order", "update_order"),
        ("add a coupon to an order", "update_order"),
        ("number of pages", "get_book"),
    ]);
}

#[test]
fn a_question_about_a_name_leads_to_a_search() {
    assert_eq!(search("How long is Middlemarch?"), ["search_books"]);
}

#[test]
fn nonsense_finds_nothing() {
    for request in [
        "",
        " ?! ",
        "xyzzy plugh",
        "Xyzzy Plugh",
        "of the",
        "12345",
        "魑魅魍魉",
    ] {
        assert_eq!(search(request), [""; 0], "{request}");
    }
}

#[test]
fn hidden_tools_and_other_groups_stay_out() {
    assert_eq!(
        search_in(None, 5, "search_books", "images of Emma"),
        ["list_images"]
    );
    assert!(!search_in(None, 5, "get_book", "get_book").contains(&"get_book"));
    assert_eq!(
        search_in(Some("shop"), 5, "", "images or orders")[0],
        "list_orders"
    );
    assert_eq!(
        search_in(Some("shop"), 5, "", "list_images"),
        ["list_orders"]
    );
    assert_eq!(search_in(None, 0, "", "orders"), [""; 0]);
}

#[test]
fn only_the_start_of_a_huge_request_is_read() {
    assert_eq!(
        search(&format!("parcel {} images", "“zz ".repeat(100_000))),
        search("parcel “zz")
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(5),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_longer_list_extends_a_shorter_one_without_repeats(
        request in "((orders?|my|delete|Book|images|删除|订单|['\"“”《,#/]|\\PC) ?){0,12}",
    ) {
        let all = search_in(None, usize::MAX, "", &request);
        prop_assert!(all.starts_with(&search(&request)));
        prop_assert_eq!(all.iter().collect::<std::collections::HashSet<_>>().len(), all.len());
    }
}
