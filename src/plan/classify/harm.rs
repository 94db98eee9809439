//! What makes a change dangerous: its verb, or what that acts on.

use super::guess::Ground;
use super::phrase::is_in;
use super::signs::Sign;
use crate::spec::model::{Operation, Schemas};
use crate::vocabulary::schema::View;
use crate::vocabulary::verbs::{Action, Harm};
use crate::vocabulary::words;

/// To make, confirm or release one of these moves money.
const PAYMENTS: &str = "bet charge checkout deposit disbursement donation payment paymentintent \
    payout purchase refund reversal sale topup trade transfer withdrawal";

/// To make one of these is the harmful act itself.
const MESSAGES: &str = "broadcast call email fax invitation invite mail mms sms";
const RUNS: &str = "command deployment exec execution invocation";

/// Any change to one of these changes credentials or rights.
const RIGHTS: &str = "acl admin administrator apikey collaborator credential grant mfa ownership \
    passphrase passwd password permission privilege pwd role secret token accesskey sshkey \
    iampolicy accesspolicy roleassignment rolebinding rolemapping";

#[rustfmt::skip]
const ADMIN_FLAGS: &[&str] = &[
    "admin", "is admin", "is administrator", "is superuser", "site admin", "super admin",
    "superuser",
];

/// Taking one of these off a thing destroys nothing that could not be put back.
const MARKS: &str = "assignee bookmark favorite favourite filter flag follower label like pin \
    reaction reviewer star tag vote watcher";

/// Running one of these only looks something up.
const LOOKUPS: &str = "analysis check report search test validation";

/// Why the verb of `sign` is dangerous here, and the word that says so.
pub(super) fn of(sign: &Sign) -> Option<(Harm, String)> {
    let acts_on = |list| head_in(list, &sign.object);
    let is_sure = sign.is_sure() || !sign.object.is_empty();
    let own = match sign.verb.harm {
        Some(Harm::Destroys) if only_unmarks(sign) => None,
        Some(Harm::Runs) if acts_on(LOOKUPS).is_some() => None,
        harm => harm.filter(|_| is_sure),
    };
    let is_order = is_in("place submit", &sign.word) && acts_on("order").is_some();
    let own = own.or(is_order.then_some(Harm::Pays));
    let own = own.map(|harm| (harm, sign.word.clone()));
    own.or_else(|| of_object(&sign.object, sign.verb.action))
}

/// The same for the thing that an `action` is done to.
pub(super) fn of_object(object: &[String], action: Action) -> Option<(Harm, String)> {
    let kinds = [
        (
            Harm::Pays,
            PAYMENTS,
            matches!(action, Action::Create | Action::Other),
        ),
        (Harm::Sends, MESSAGES, action == Action::Create),
        (Harm::Runs, RUNS, action == Action::Create),
        (Harm::Grants, RIGHTS, true),
    ];
    let mut kinds = kinds.into_iter().filter(|(.., applies)| *applies);
    kinds.find_map(|(harm, list, _)| Some((harm, head_in(list, object)?)))
}

/// A write that can make somebody an administrator grants rights, whatever it is called.
pub(super) fn in_body(operation: &Operation, schemas: &Schemas) -> Option<(Harm, Ground)> {
    let body = operation.signature.as_ref().ok()?.body_schemas().next()?;
    let properties = View::of([body], schemas).properties();
    let (name, _) = properties.into_iter().find(|(name, said)| {
        let view = || View::of(said.iter().copied(), schemas);
        words::is_any(name, ADMIN_FLAGS) && !view().says("readOnly")
    })?;
    Some((Harm::Grants, Ground::Property(name.to_owned())))
}

/// As in `removeLabel` and `unstar`. To delete a tag may be to destroy it.
pub(super) fn only_unmarks(sign: &Sign) -> bool {
    match is_in("clear remove", &sign.word) {
        true => head_in(MARKS, &sign.object).is_some(),
        false => is_in("unfollow unlike unpin unstar", &sign.word),
    }
}

/// The last word says what a thing is, or the last two: a payment link is no payment.
fn head_in(list: &str, object: &[String]) -> Option<String> {
    let head = |length| Some(object.get(object.len().checked_sub(length)?..)?.concat());
    let mut heads = [1, 2].into_iter().filter_map(head);
    heads.find(|it| is_in(list, it) || it.strip_suffix('s').is_some_and(|it| is_in(list, it)))
}
