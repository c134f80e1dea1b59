//! The templates and generic functions by their bytes over all instances. Each opens to its instances.

use std::sync::Arc;

use super::lookalikes::{self, Appearance};
use super::{caveats, cells, code, details};
use crate::inlining::inlines::Inlines;
use crate::inlining::site::is_mangled;
use crate::inlining::templates::{self, Instance, Template, TemplateBytes};
use crate::symbols::Position;
use crate::view::format::{count, counted, size};
use crate::view::{Column, Details, Line, Link, Table, Tone, Value, View};

/// A template, or one of its instances.
struct TemplateRow {
    template: Arc<Template>,
    /// The index of the instance.
    instance: Option<usize>,
}

impl TemplateRow {
    fn instance(&self) -> Option<&Instance> {
        self.template.instances.get(self.instance?)
    }

    /// The instance that the row is about, also where it is that of a template which has no other.
    fn only_instance(&self) -> Option<&Instance> {
        match &self.template.instances[..] {
            [only] => Some(only),
            _ => self.instance(),
        }
    }

    fn bytes(&self) -> TemplateBytes {
        self.instance()
            .map_or(self.template.bytes, |instance| instance.bytes)
    }

    fn position(&self) -> Option<Position> {
        match self.instance() {
            Some(instance) => instance.position.clone(),
            None => self
                .template
                .instances
                .iter()
                .find_map(|instance| instance.position.clone()),
        }
    }

    fn children(&self) -> Vec<TemplateRow> {
        let row = |index| TemplateRow {
            template: self.template.clone(),
            instance: Some(index),
        };
        match self.instance {
            Some(_) => Vec::new(),
            None => (0..self.template.instances.len()).map(row).collect(),
        }
    }
}

/// Whether any function is from a language that has templates. Finding them would take all names demangled.
pub fn may_have_rows(inlines: &Inlines) -> bool {
    let mut functions = inlines.outputs.functions.iter();
    functions.any(|function| is_mangled(function.code.name.symbol()))
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let outputs = &inlines.outputs;
    let templates = templates::collect(inlines);
    let instances: usize = templates
        .iter()
        .map(|template| template.instances.len())
        .sum();
    let mut summary = format!(
        "{} with {}",
        counted(templates.len(), "template"),
        counted(instances, "instance")
    );
    if !outputs.has_debug_info {
        summary += "; without debug information, inlined ones are left out";
    }
    let row = |template| TemplateRow {
        template: Arc::new(template),
        instance: None,
    };
    Table::new(inlines, templates.into_iter().map(row))
        .summary(summary)
        .when_empty(if outputs.is_empty() {
            cells::NO_CODE
        } else {
            "No function is an instance of a template."
        })
        .incomplete_if(outputs.is_empty() || outputs.has_losses)
        .notes(Tone::Warning, caveats::on_code(inlines))
        .notes(Tone::Faint, caveats::on_spare_objects(inlines))
        .column(Column::size("bytes", "Bytes").bar(), |_, row| {
            row.bytes().all
        })
        .column(
            Column::size("out_of_line_bytes", "Out of line")
                .optional()
                .hidden_if(!outputs.has_debug_info),
            |_, row| row.bytes().out_of_line,
        )
        .column(
            Column::count("instances", "Instances"),
            |_, row| match row.instance {
                Some(_) => Value::Blank,
                None => row.template.instances.len().into(),
            },
        )
        .column(
            Column::label("name", "Template, and its instances"),
            |_, row| match row.instance() {
                Some(instance) => Value::from(instance.name.clone()),
                None => Value::text(&row.template.name),
            },
        )
        .column(lookalikes::column(), |_, row| distinction(row))
        .column(Column::data("symbol"), |_, row| {
            Some(Value::text(row.instance()?.name.symbol()))
        })
        .column(
            Column::text("location", "Where").optional().filtered(),
            |_, row| row.position(),
        )
        .children(|_, row| row.children())
        .has_children(|_, row| row.instance.is_none())
        .is_walked(|inlines, _| inlines.options.expand)
        .function(|_, row| Some(row.only_instance()?.name.clone()))
        .link(|inlines, row| Some(link(inlines, row.instance()?)))
        .position(|_, row| row.position())
        .details(row_details)
        .finish()
}

fn distinction(row: &TemplateRow) -> Option<Value> {
    let appearance = |instance: &Instance| Appearance {
        name: instance.name.clone(),
        caller: None,
        position: instance.position.clone(),
        origin: None,
    };
    let own = appearance(row.instance()?);
    let all: Vec<Appearance> = row.template.instances.iter().map(appearance).collect();
    Some(own.distinction(all.iter().collect()))
}

/// Leads to an instance's own code, or else to its inlined copies.
fn link(inlines: &Inlines, instance: &Instance) -> Link {
    match instance.function() {
        Some(function) => Link::to_row(cells::PANE, "code", code::key(inlines, &function)),
        None => Link::to_row(cells::PANE, "size", instance.name.symbol()),
    }
}

fn row_details(inlines: &Inlines, row: &TemplateRow) -> Details {
    let mut details = match row.instance() {
        Some(instance) => Details::of(&instance.name),
        None => Details::titled(&row.template.name),
    };
    let TemplateBytes { all, out_of_line } = row.bytes();
    details.field(
        "Code",
        format!(
            "{}, of which {} out of line",
            details::bytes(all),
            count(out_of_line)
        ),
    );
    details.field_if("Defined", row.position());
    if let Some(instance) = row.instance() {
        let copies = instance.inlined_copies();
        details.field_if(
            "Inlined",
            inlines
                .outputs
                .has_debug_info
                .then(|| counted(copies, "time")),
        );
        return details;
    }
    let instances = &row.template.instances;
    let line = |instance: &Instance| {
        Line::function(&instance.name, size(instance.bytes.all)).link(link(inlines, instance))
    };
    details.list(
        counted(instances.len(), "instance"),
        instances.iter().map(line),
    );
    details
}
