//! Explains a failed union by the branch that the model most likely meant.

use serde_json::Value;

use super::schema::{ROOT, Schema};
use super::violation::{Cutoff, Problem, Violation};

const MAX_OTHER_FORMS: usize = 3;

/// All violations of the schema by the arguments.
pub(super) fn violations(schema: &Schema, arguments: &mut Value, cutoff: Cutoff) -> Vec<Violation> {
    let mut open = schema.violations(ROOT, arguments, "", cutoff);
    open.reverse();
    let (mut violations, mut found) = (Vec::new(), cutoff);
    while let Some(violation) = open.pop() {
        if let (Problem::Union(parts), None) = (&violation.problem, &violation.conversion)
            && let Some(value) = arguments.pointer_mut(&violation.pointer)
            && let branches = branch_violations(schema, parts, value, &violation.pointer, cutoff)
            && let Some(closest) = closest(branches, &violation.pointer)
        {
            open.extend(closest.into_iter().rev());
        } else if found.admits(&violation) {
            violations.push(violation);
        } else {
            break;
        }
    }
    violations
}

/// The violations of each branch. The only unions among them are of values inside this one, which is
/// what makes [`violations`] end.
fn branch_violations(
    schema: &Schema,
    parts: &[usize],
    value: &mut Value,
    pointer: &str,
    cutoff: Cutoff,
) -> Vec<Vec<Violation>> {
    let mut parts = parts.to_vec();
    let mut branches = Vec::new();
    let mut next = 0;
    while let Some(&part) = parts.get(next) {
        next += 1;
        let mut own = Vec::new();
        for violation in schema.violations(part, value, pointer, cutoff) {
            match violation.problem {
                Problem::Union(mut nested) if violation.pointer == pointer => {
                    nested.retain(|part| !parts.contains(part));
                    parts.extend(nested);
                }
                _ => own.push(violation),
            }
        }
        if !own.is_empty() {
            branches.push(own);
        }
    }
    branches
}

fn closest(branches: Vec<Vec<Violation>>, pointer: &str) -> Option<Vec<Violation>> {
    let (ruled_out, mut candidates): (Vec<_>, Vec<_>) = branches
        .into_iter()
        .partition(|violations| contradiction(violations, pointer).is_some());
    candidates.sort_by_key(|violations| distance(violations));
    let mut candidates = candidates.into_iter();
    let Some(mut best) = candidates.next() else {
        return all_choices(&ruled_out, pointer).map(|violation| vec![violation]);
    };
    let other_forms: Vec<String> = candidates
        .take_while(|violations| distance(violations) == distance(&best))
        .filter_map(|violations| violations.first().map(Violation::to_string))
        .filter(|form| best.iter().all(|violation| violation.to_string() != *form))
        .take(MAX_OTHER_FORMS)
        .collect();
    if !other_forms.is_empty() {
        let forms = other_forms.join(", or one where ");
        best.push(Violation::new(
            pointer,
            format!("may instead take a form where {forms}"),
        ));
    }
    Some(best)
}

/// The violation which shows that a branch was not meant: the value is of another kind altogether, or
/// its tag names another branch.
fn contradiction<'a>(violations: &'a [Violation], pointer: &str) -> Option<&'a Violation> {
    let contradicts = |violation: &&Violation| match violation.problem {
        _ if violation.conversion.is_some() => false,
        Problem::Mismatch { .. } if violation.pointer == pointer => true,
        Problem::Mismatch { is_tag, .. } => {
            is_tag
                && violation
                    .pointer
                    .rsplit_once('/')
                    .is_some_and(|(parent, _)| parent == pointer)
        }
        _ => false,
    };
    // Allowed values say more than a type does, and the validator reports them later.
    violations.iter().rfind(contradicts)
}

/// Counts plain violations, then unions that may yet be mended, then conversions.
fn distance(violations: &[Violation]) -> [usize; 3] {
    let [mut plain, mut unions, mut conversions] = [0; 3];
    for violation in violations {
        match (&violation.conversion, &violation.problem) {
            (Some(_), _) => conversions += 1,
            (None, Problem::Union(_)) => unions += 1,
            (None, _) => plain += 1,
        }
    }
    [plain, unions, conversions]
}

/// One violation that names what each branch would take: their tags if they have any, else their types.
fn all_choices(branches: &[Vec<Violation>], pointer: &str) -> Option<Violation> {
    let contradictions = || {
        branches
            .iter()
            .filter_map(|violations| contradiction(violations, pointer))
    };
    let place = &contradictions()
        .max_by_key(|violation| violation.pointer.len())?
        .pointer;
    let (mut all, mut any_takes_scalar) = (Vec::new(), false);
    for violation in contradictions().filter(|violation| violation.pointer == *place) {
        if let Problem::Mismatch {
            choices,
            takes_scalar,
            ..
        } = &violation.problem
        {
            any_takes_scalar |= takes_scalar;
            for choice in choices {
                if !all.contains(choice) {
                    all.push(choice.clone());
                }
            }
        }
    }
    Some(Violation {
        pointer: place.clone(),
        problem: Problem::Mismatch {
            choices: all,
            is_tag: false,
            takes_scalar: any_takes_scalar,
        },
        conversion: None,
    })
}
