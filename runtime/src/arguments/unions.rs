//! Explains a failed union by the branch that the model most likely meant.

use serde_json::Value;

use super::fault::{Fault, Problem, Tally};
use super::schema::{ROOT, Schema};

const MOST_OTHER_FORMS: usize = 3;

/// Everything that the schema has against the arguments.
pub(super) fn faults(schema: &Schema, arguments: &mut Value) -> Vec<Fault> {
    let mut open = schema.faults(ROOT, arguments);
    open.reverse();
    let (mut faults, mut tally) = (Vec::new(), Tally::default());
    while let Some(fault) = open.pop() {
        if let (Problem::Union(parts), None) = (&fault.problem, &fault.conversion)
            && let Some(value) = arguments.pointer_mut(&fault.pointer)
            && let branches = branch_faults(schema, parts, value, &fault.pointer)
            && let Some(closest) = closest(branches, &fault.pointer)
        {
            open.extend(closest.into_iter().rev());
        } else if tally.admits(&fault) {
            faults.push(fault);
        } else {
            break;
        }
    }
    faults
}

/// The faults of each branch. The only unions among them are of values inside this one, which is
/// what makes [`faults`] end.
fn branch_faults(
    schema: &Schema,
    parts: &[usize],
    value: &mut Value,
    pointer: &str,
) -> Vec<Vec<Fault>> {
    let mut parts = parts.to_vec();
    let mut branches = Vec::new();
    let mut next = 0;
    while let Some(&part) = parts.get(next) {
        next += 1;
        let mut own = Vec::new();
        for fault in schema.faults(part, value) {
            match fault.problem {
                Problem::Union(mut nested) if fault.pointer.is_empty() => {
                    nested.retain(|part| !parts.contains(part));
                    parts.extend(nested);
                }
                _ => own.push(fault.under(pointer)),
            }
        }
        if !own.is_empty() {
            branches.push(own);
        }
    }
    branches
}

fn closest(branches: Vec<Vec<Fault>>, pointer: &str) -> Option<Vec<Fault>> {
    let (ruled_out, mut candidates): (Vec<_>, Vec<_>) = branches
        .into_iter()
        .partition(|faults| contradiction(faults, pointer).is_some());
    candidates.sort_by_key(|faults| distance(faults));
    let mut candidates = candidates.into_iter();
    let Some(mut best) = candidates.next() else {
        return all_choices(&ruled_out, pointer).map(|fault| vec![fault]);
    };
    let other_forms: Vec<String> = candidates
        .take_while(|faults| distance(faults) == distance(&best))
        .filter_map(|faults| faults.first().map(Fault::to_string))
        .filter(|form| best.iter().all(|fault| fault.to_string() != *form))
        .take(MOST_OTHER_FORMS)
        .collect();
    if !other_forms.is_empty() {
        let forms = other_forms.join(", or one where ");
        best.push(Fault::new(
            pointer,
            format!("may instead take a form where {forms}"),
        ));
    }
    Some(best)
}

/// The fault which shows that a branch was not meant: the value is of another kind altogether, or
/// its tag names another branch.
fn contradiction<'a>(faults: &'a [Fault], pointer: &str) -> Option<&'a Fault> {
    let contradicts = |fault: &&Fault| match fault.problem {
        _ if fault.conversion.is_some() => false,
        Problem::Mismatch { .. } if fault.pointer == pointer => true,
        Problem::Mismatch { is_tag, .. } => {
            is_tag
                && fault
                    .pointer
                    .rsplit_once('/')
                    .is_some_and(|(parent, _)| parent == pointer)
        }
        _ => false,
    };
    // Allowed values say more than a type does, and the validator reports them later.
    faults.iter().rfind(contradicts)
}

/// Counts plain faults, then unions that may yet be mended, then conversions.
fn distance(faults: &[Fault]) -> [usize; 3] {
    let [mut plain, mut unions, mut conversions] = [0; 3];
    for fault in faults {
        match (&fault.conversion, &fault.problem) {
            (Some(_), _) => conversions += 1,
            (None, Problem::Union(_)) => unions += 1,
            (None, _) => plain += 1,
        }
    }
    [plain, unions, conversions]
}

/// One fault that names what each branch would take: their tags if they have any, else their types.
fn all_choices(branches: &[Vec<Fault>], pointer: &str) -> Option<Fault> {
    let contradictions = || {
        branches
            .iter()
            .filter_map(|faults| contradiction(faults, pointer))
    };
    let place = &contradictions()
        .max_by_key(|fault| fault.pointer.len())?
        .pointer;
    let mut all = Vec::new();
    for fault in contradictions().filter(|fault| fault.pointer == *place) {
        if let Problem::Mismatch { choices, .. } = &fault.problem {
            for choice in choices {
                if !all.contains(choice) {
                    all.push(choice.clone());
                }
            }
        }
    }
    Some(Fault {
        pointer: place.clone(),
        problem: Problem::Mismatch {
            choices: all,
            is_tag: false,
        },
        conversion: None,
    })
}
