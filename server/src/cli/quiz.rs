//! `zabscope quiz`: the problems that a seed gives, as text or as JSON.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use strum::VariantNames;
use unicode_width::UnicodeWidthStr;
use zabscope_course::practice::{Kind, Problem, Set};
use zabscope_i18n::Lang;

use crate::terminal::Stdout;

#[derive(clap::Args)]
#[command(after_help = "This is for homework, not for an exam: anyone can work out every answer.")]
pub struct Args {
    /// Any text, such as a student's number
    #[arg(long, value_name = "TEXT")]
    seed: String,
    /// Only this kind of problem; by default each kind in turn
    #[arg(long, value_parser = PossibleValuesParser::new(Kind::VARIANTS).try_map(|name| name.parse::<Kind>()))]
    kind: Option<Kind>,
    #[arg(long, value_name = "N", default_value_t = Set::USUAL_COUNT,
        value_parser = clap::value_parser!(u32).range(1..=i64::from(Set::MAX_COUNT)))]
    count: u32,
    /// Print each answer under its problem
    #[arg(long)]
    answers: bool,
    /// Print JSON, with each problem's answer and scenario
    #[arg(long)]
    json: bool,
    /// en or zh
    #[arg(long, default_value_t)]
    lang: Lang,
}

pub fn run(Args { seed, kind, count, answers, json, lang }: Args) -> anyhow::Result<ExitCode> {
    let set = Set::new(&seed, kind, count)
        .with_context(|| format!("the seed must have from 1 to {} bytes", Set::MAX_SEED_BYTES))?;
    let numbers = (1..=count).into_par_iter();
    let mut out = BufWriter::new(Stdout);
    if json {
        let problems: Vec<_> = numbers.map(|it| to_json(it, &set.problem(it), lang)).collect();
        writeln!(out, "{:#}", json!({ "seed": set.seed, "problems": problems }))?;
    } else {
        let text: String = numbers.map(|it| to_text(it, &set.problem(it), lang, answers)).collect();
        out.write_all(text.as_bytes())?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn to_text(number: u32, problem: &Problem, lang: Lang, with_answer: bool) -> String {
    let (situation, given) = (problem.situation(lang), aligned(&problem.table(lang)));
    let mut text = format!("{number}. {situation}\n\n{given}\n   {}\n", problem.question(lang));
    for blank in &problem.blanks {
        let choices = Vec::from_iter(blank.choices.iter().map(|(it, _)| it.say(lang)));
        let gap = if blank.label.is_empty() { "" } else { "  " };
        text += &format!("   {}{gap}[ {} ]\n", blank.label, choices.join(" | "));
    }
    if with_answer {
        text += &format!("   => {}\n", problem.answer());
    }
    text + "\n"
}

fn to_json(number: u32, problem: &Problem, lang: Lang) -> Value {
    let answer = match &problem.blanks[..] {
        [only] if only.label.is_empty() => json!(only.right),
        blanks => {
            Map::from_iter(blanks.iter().map(|it| (it.label.clone(), json!(it.right)))).into()
        }
    };
    json!({
        "number": number,
        "kind": problem.kind,
        "situation": problem.situation(lang),
        "given": problem.table(lang),
        "question": problem.question(lang),
        "scenario": problem.run.scenario().to_toml(),
        "answer": answer,
    })
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate();
        let padded = cells
            .map(|(column, cell)| cell.clone() + &" ".repeat(2 + width(column) - cell.width()));
        format!("   {}\n", String::from_iter(padded).trim_end())
    };
    rows.iter().map(line).collect()
}
