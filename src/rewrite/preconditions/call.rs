//! A precondition as a rule calls it, such as `pure($X)`.

use std::sync::Arc;

use super::catalogue::{BUILT_IN, BuiltIn};
use super::own::{Precondition, PreconditionCall};
use super::trial::Trial;
use crate::error::Error;
use crate::rewrite::pattern::variable;
use crate::rewrite::values::Value;

enum Callee {
    BuiltIn(&'static BuiltIn),
    Own(Arc<dyn Precondition>),
}

impl Callee {
    /// A program's own precondition hides a built-in one.
    fn named(name: &str, own: &[Arc<dyn Precondition>]) -> Result<Self, String> {
        if let Some(precondition) = own.iter().find(|own| own.name() == name) {
            return Ok(Self::Own(precondition.clone()));
        }
        if let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name() == name) {
            return Ok(Self::BuiltIn(built_in));
        }

        let mut known: Vec<&str> = BUILT_IN.iter().map(BuiltIn::name).collect();
        known.extend(own.iter().map(|own| own.name()));
        Err(Error::unknown("precondition", name, known).to_string())
    }
}

pub(in crate::rewrite) struct Call {
    callee: Callee,
    /// The variables that it reads.
    inputs: Vec<String>,
    /// The variables that it binds.
    outputs: Vec<String>,
}

impl Call {
    /// Adds the variables that it binds to `bound`.
    pub fn parse(
        text: &str,
        bound: &mut Vec<String>,
        own: &[Arc<dyn Precondition>],
    ) -> Result<Self, String> {
        let Some((name, mut inputs)) = name_and_variables(text) else {
            return Err(format!(
                "`{text}` is no precondition; expected the form `pure($X)`"
            ));
        };

        let callee = Callee::named(name, own)?;
        let mut outputs = Vec::new();
        if let Callee::BuiltIn(built_in) = callee {
            if inputs.len() != built_in.argument_count() {
                return Err(format!(
                    "`{text}` should have the form `{}`",
                    built_in.usage()
                ));
            }
            outputs = inputs.split_off(built_in.input_count());
        }

        if let Some(unbound) = inputs.iter().find(|input| !bound.contains(input)) {
            return Err(format!("`${unbound}` isn't bound by `match`"));
        }
        bound.extend(outputs.iter().cloned());
        Ok(Self {
            callee,
            inputs,
            outputs,
        })
    }

    /// Gives the reason if the precondition refuses.
    pub fn run(&self, trial: &mut Trial<'_>) -> Result<(), String> {
        let inputs: Vec<Value<'_>> = self
            .inputs
            .iter()
            .map(|name| trial.bindings.get(name).clone())
            .collect();

        match &self.callee {
            Callee::Own(precondition) => {
                let tree = trial.first().tree;
                precondition.check(&PreconditionCall {
                    language: tree.language,
                    arguments: inputs.iter().map(|input| input.text(tree)).collect(),
                })
            }
            Callee::BuiltIn(built_in) => {
                let values = (built_in.run)(trial, &inputs)?;
                self.bind_outputs(trial, values)
            }
        }
    }

    fn bind_outputs<'t>(
        &self,
        trial: &mut Trial<'t>,
        values: Vec<Value<'t>>,
    ) -> Result<(), String> {
        // A chain takes the first two variables, so the values are paired off from the end.
        if let Some(items) = trial.chain.take() {
            trial
                .bindings
                .bind_chain(&self.outputs[0], &self.outputs[1], items);
        }
        for (name, value) in self.outputs.iter().rev().zip(values.into_iter().rev()) {
            if !trial.bindings.bind(name, value) {
                return Err(format!(
                    "the rule's `${name}` would stand for two different things"
                ));
            }
        }
        Ok(())
    }
}

fn name_and_variables(call: &str) -> Option<(&str, Vec<String>)> {
    let (name, arguments) = call.trim().strip_suffix(')')?.split_once('(')?;
    let mut variables = Vec::new();
    for argument in arguments.split(',') {
        let (variable_name, _) = variable(argument.trim())?;
        variables.push(variable_name.to_owned());
    }
    Some((name, variables))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_reads_bound_variables_and_binds_its_outputs() {
        let mut bound = vec!["NAME".to_owned()];
        let unbound = Call::parse("pure($VALUE)", &mut bound, &[]).err();
        assert_eq!(unbound.as_deref(), Some("`$VALUE` isn't bound by `match`"));

        assert!(Call::parse("flag($NAME, $VALUE)", &mut bound, &[]).is_ok());
        assert_eq!(bound, ["NAME", "VALUE"]);
    }
}
