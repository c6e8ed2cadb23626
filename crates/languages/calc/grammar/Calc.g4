// The calculator: one statement on each line.
grammar Calc;

program : statement? (LINE_END statement?)* EOF ;

statement
    : NAME '=' expression  # Assign
    | expression           # Print
    ;

expression
    : '-' expression                                          # Negate
    | left=expression sign=('*' | '/') right=expression       # Product
    | left=expression sign=('+' | '-') right=expression       # Sum
    | '(' expression ')'                                      # Group
    | NUMBER                                                  # Number
    | NAME                                                    # Variable
    ;

NAME     : [\p{L}_] [\p{L}\p{N}\p{M}_]* ;
NUMBER   : [0-9]+ ;
LINE_END : '\n' ;
SPACE    : [\p{Zs}\t] -> skip ;
// Left for the parser to report, so that every fault has its place in the tree.
STRAY    : . ;
