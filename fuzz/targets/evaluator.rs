#![cfg_attr(fuzzing, no_main)]

wavestep_fuzz::target!(evaluator);
