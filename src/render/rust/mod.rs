//! The Rust of the tools crate: a module for each group, a declaration for each tool.
//!
//! Text from the spec enters it only as string literals and escaped doc comments.

mod names;
mod source;
mod types;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use rayon::prelude::*;

use self::source::{doc, module_doc, print, print_static, prose};
use self::types::Types;
use super::{TOOLS_CRATE, by_group, data, escape};
use crate::diagnostic::Diagnostic;
use crate::plan::{Group, Plan, Tool};

/// How far in the later lines of a long description stand.
const GROUP_INDENT: usize = 8;
const TOOL_INDENT: usize = 13;

/// A path and a text.
type File = (String, String);

pub(super) fn render(plan: &Plan) -> Result<Vec<File>, Diagnostic> {
    let groups = by_group(plan);
    let modules = names::modules(groups.iter().map(|(group, _)| *group));
    let folders: Vec<String> = modules.iter().map(Ident::to_string).collect();
    let rendered = groups.par_iter().zip(folders);
    let rendered = rendered.map(|((group, tools), folder)| module(&folder, group, tools));
    let rendered: Vec<[File; 2]> = rendered.collect::<Result<_, _>>()?;

    let mut files = rendered.into_flattened();
    files.push((format!("{TOOLS_CRATE}/src/lib.rs"), library(plan, modules)?));
    Ok(files)
}

fn library(plan: &Plan, modules: Vec<Ident>) -> Result<String, Diagnostic> {
    let Plan { name, version, .. } = plan;
    let [service, definitions, schemas, paths] =
        [data::SERVICE, data::DEFINITIONS, data::SCHEMAS, data::PATHS]
            .map(|path| format!("../{path}"));
    let mut sorted = modules.clone();
    sorted.sort();
    let server_doc =
        doc("A server with all of these tools, to which hooks and more tools can be added.");
    print([
        module_doc(&format!(
            "The tools of {}, in a module for each group.",
            escape::code(name)
        )),
        quote!(#(pub mod #sorted;)*),
        quote!(
            pub use openapi2mcp_runtime::{self as runtime, *};
        ),
        quote! {
            pub static API: Api = Api {
                name: #name,
                version: #version,
                groups: &[#(&#modules::GROUP),*],
                service: include_str!(#service),
                definitions: include_str!(#definitions),
                schemas: include_str!(#schemas),
                paths: include_str!(#paths),
            };
        },
        quote! {
            #server_doc
            pub fn server() -> Server {
                Server::new(&API)
            }
        },
    ])
}

fn module(folder: &str, group: &Group, tools: &[&Tool]) -> Result<[File; 2], Diagnostic> {
    let statics = names::statics(group, tools);
    let (name, description) = (&group.name, prose(&group.description, GROUP_INDENT));
    let mut declarations = print([
        module_doc(&format!("The {} tools.", escape::code(name))),
        quote!(
            mod types;
        ),
        quote!(
            pub use types::*;
        ),
        quote!(
            use crate::{Group, Tool};
        ),
        quote! {
            pub static GROUP: Group = Group {
                name: #name,
                description: #description,
                tools: &[#(&#statics.declaration),*],
            };
        },
    ])?;
    let mut types = Types::default();
    for (tool, name) in tools.iter().zip(&statics) {
        let parameters = types.declare(tool, names::short_name(group, tool));
        let head = quote!(pub static #name: Tool<#parameters>);
        declarations.push('\n');
        declarations.push_str(&print_static(head, declaration(tool))?);
    }
    let path = |file| format!("{TOOLS_CRATE}/src/{folder}/{file}");
    Ok([
        (path("mod.rs"), declarations),
        (path("types.rs"), print(types.into_paragraphs(name))?),
    ])
}

fn declaration(tool: &Tool) -> TokenStream {
    let constructor = format_ident!("{}", tool.access.as_str());
    let (name, route, description) = (
        &tool.name,
        tool.route(),
        prose(&tool.description, TOOL_INDENT),
    );
    let pinned = tool.pinned.then(|| quote!(.pinned()));
    let (keywords, suppliers) = (&tool.keywords, &tool.suppliers);
    let keywords = (!keywords.is_empty()).then(|| quote!(.keywords(&[#(#keywords),*])));
    let suppliers = (!suppliers.is_empty()).then(|| quote!(.ids_from(&[#(#suppliers),*])));
    quote!(Tool::#constructor(#name, #route).description(#description) #pinned #keywords #suppliers)
}
