// The rule language. docs/rules.md defines what it means.
//
// Statements need no separator because none starts with a token that could continue an expression.
// Every choice is settled within three tokens, so parsing takes linear time.
grammar Rules;

// The parser recovers only below its start rule, so this one does no work itself.
program : topLevel EOF ;

topLevel : (function ';'? | statement ';'?)* ;

// What the debugger's `print` and `set` take.
loneExpression : expression EOF ;
loneStatement : statement EOF ;

function : typeName NAME '(' (parameter (',' parameter)*)? ')' block ;

parameter : typeName NAME ;

// Types are not keywords: the checker can suggest one for a slip, and a variable may be called `list`.
typeName : NAME ;

block : '{' (statement ';'?)* (result ';'?)? '}' ;

result : 'return' expression? ;

statement
    : typeName NAME '=' expression                                          # Declaration
    | NAME subscript* '=' expression                                        # Assignment
    | call (subscript+ '=' expression)?                                     # Invocation
    | 'if' branch ('else' 'if' branch)* ('else' block)?                     # Choice
    | 'while' branch                                                        # WhileLoop
    | 'for' '(' NAME 'in' expression ')' block                              # ForLoop
    | 'break'                                                               # Break
    | 'continue'                                                            # Continue
    | block                                                                 # Nested
    ;

branch : '(' expression ')' block ;

expression
    : expression subscript                                                  # Index
    | ('-' | '!') expression                                                # Unary
    | expression ('*' | '/' | '%') expression                               # Product
    | expression ('+' | '-') expression                                     # Sum
    | expression ('<' | '<=' | '>' | '>=') expression                       # Comparison
    | expression ('==' | '!=') expression                                   # Equality
    | expression '&&' expression                                            # Conjunction
    | expression '||' expression                                            # Disjunction
    | call                                                                  # Application
    | NAME                                                                  # Variable
    | NUMBER                                                                # NumberLiteral
    | STRING                                                                # StringLiteral
    | ('true' | 'false')                                                    # BooleanLiteral
    | '[' (expression (',' expression)* ','?)? ']'                          # ListLiteral
    | '{' (entry (',' entry)* ','?)? '}'                                    # MapLiteral
    | '(' expression ')'                                                    # Group
    ;

call : NAME '(' (expression (',' expression)*)? ')' ;

subscript : '[' expression ']' ;

entry : expression ':' expression ;

NUMBER : [0-9]+ ('.' [0-9]+)? ([eE] [+-]? [0-9]+)? ;
STRING : '"' (~["\\\n] | '\\' ~[\n])* '"' ;
NAME : [\p{L}\p{Nl}_] [\p{L}\p{Nl}\p{M}\p{Nd}_]* ;

// Kept, because `// #debugger` means something.
LINE_COMMENT : '//' ~[\n]* -> channel(HIDDEN) ;
BLOCK_COMMENT : '/*' (~'*' | '*'+ ~[*/])* '*'+ '/' -> skip ;
SPACE : [\p{White_Space}\uFEFF]+ -> skip ;

// No rule takes these. They are tokens so that the error can say what is missing.
OPEN_STRING : '"' (~["\\\n] | '\\' ~[\n])* ;
OPEN_COMMENT : '/*' (~'*' | '*'+ ~[*/])* '*'* ;
STRAY : . ;
