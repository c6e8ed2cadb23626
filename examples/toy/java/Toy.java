import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** The toy language as a Java visitor. The lines that name {@code Wavestep} are all that the debugger needs. */
public final class Toy extends ToyBaseVisitor<Long> {
    private static final int DEEPEST_CALL = 200;

    private final Map<String, ToyParser.FunctionContext> functions = new HashMap<>();
    private final Map<String, Long> globals = new HashMap<>();

    /** The open scopes of the running call, innermost first. */
    private Deque<Map<String, Long>> scopes = new ArrayDeque<>();

    private int depth;

    public static void main(String[] arguments) throws IOException {
        String source = Files.readString(Path.of(arguments[0]));
        ToyParser parser = new ToyParser(new CommonTokenStream(new ToyLexer(CharStreams.fromString(source))));
        ToyParser.ProgramContext program = parser.program();
        if (parser.getNumberOfSyntaxErrors() > 0) System.exit(1);

        Wavestep.start("toy", Wavestep.arithmetic(Wavestep.Overflow.FAILS), arguments[0], source);
        Toy toy = new Toy();
        program.function().forEach(function -> toy.functions.put(function.name.getText(), function));
        toy.body(program.statement());
    }

    @SuppressWarnings("serial")
    private static final class Return extends RuntimeException {
        final long result;

        Return(long result) {
            super(null, null, false, false);
            this.result = result;
        }
    }

    private static Error fail(ParserRuleContext place, String message) {
        Wavestep.fail(message);
        System.err.println("line " + place.start.getLine() + ": " + message);
        System.exit(1);
        return new AssertionError(message);
    }

    private void step(ParserRuleContext statement) {
        Wavestep.statement(statement.start.getLine(), statement.start.getCharPositionInLine() + 1);
    }

    private void execute(ToyParser.StatementContext statement) {
        step(statement);
        visit(statement);
    }

    private long body(List<ToyParser.StatementContext> statements) {
        try {
            statements.forEach(this::execute);
            return 0;
        } catch (Return returned) {
            return returned.result;
        }
    }

    private void define(String name, long value) {
        Wavestep.define(name, () -> value);
        (scopes.isEmpty() ? globals : scopes.peek()).put(name, value);
    }

    private Map<String, Long> scopeOf(String name, ParserRuleContext place) {
        Map<String, Long> scope = scopes.stream().filter(own -> own.containsKey(name)).findFirst().orElse(globals);
        if (!scope.containsKey(name)) throw fail(place, "there is no variable `" + name + "`");
        return scope;
    }

    @Override
    @SuppressWarnings("try")
    public Long visitBlock(ToyParser.BlockContext block) {
        scopes.push(new HashMap<>());
        try (Wavestep.Scope scope = Wavestep.scope()) {
            block.statement().forEach(this::execute);
            return 0L;
        } finally {
            scopes.pop();
        }
    }

    @Override
    public Long visitLet(ToyParser.LetContext context) {
        define(context.NAME().getText(), visit(context.expression()));
        return 0L;
    }

    @Override
    public Long visitAssign(ToyParser.AssignContext context) {
        String name = context.NAME().getText();
        long value = visit(context.expression());
        scopeOf(name, context).put(name, value);
        Wavestep.set(name, () -> value);
        return value;
    }

    @Override
    public Long visitPrint(ToyParser.PrintContext context) {
        String line = visit(context.expression()) + "\n";
        System.out.print(line);
        Wavestep.printed(line);
        return 0L;
    }

    @Override
    public Long visitReturn(ToyParser.ReturnContext context) {
        throw new Return(visit(context.expression()));
    }

    @Override
    public Long visitIf(ToyParser.IfContext context) {
        return visit(context.expression()) == 0 ? 0L : visit(context.block());
    }

    @Override
    public Long visitWhile(ToyParser.WhileContext context) {
        while (visit(context.expression()) != 0) {
            visit(context.block());
            step(context);
        }
        return 0L;
    }

    @Override
    public Long visitCall(ToyParser.CallContext context) {
        long[] arguments = context.expression().stream().mapToLong(this::visit).toArray();
        ToyParser.FunctionContext function = functions.get(context.NAME().getText());
        if (function == null || function.parameter().size() != arguments.length) {
            throw fail(context, "no function has this name and these parameters");
        }
        if (++depth > DEEPEST_CALL) throw fail(context, "runaway recursion");
        Deque<Map<String, Long>> callers = scopes;
        scopes = new ArrayDeque<>(List.of(new HashMap<>()));
        try (Wavestep.Call call = Wavestep.call(function.name.getText(), function.start.getLine())) {
            for (int i = 0; i < arguments.length; i++) define(function.parameter(i).getText(), arguments[i]);
            long result = body(function.block().statement());
            call.returns(() -> result);
            return result;
        } finally {
            scopes = callers;
            depth--;
        }
    }

    private long operate(ParserRuleContext place, long left, Token sign, long right) {
        try {
            switch (sign.getText()) {
                case "+": return Math.addExact(left, right);
                case "-": return Math.subtractExact(left, right);
                case "*": return Math.multiplyExact(left, right);
                case "<": return left < right ? 1 : 0;
                default: return right == -1 ? Math.negateExact(left) : left / right;
            }
        } catch (ArithmeticException cause) {
            throw fail(place, right == 0 ? "division by zero" : "overflow");
        }
    }

    @Override
    public Long visitProduct(ToyParser.ProductContext context) {
        return operate(context, visit(context.left), context.sign, visit(context.right));
    }

    @Override
    public Long visitSum(ToyParser.SumContext context) {
        return operate(context, visit(context.left), context.sign, visit(context.right));
    }

    @Override
    public Long visitLess(ToyParser.LessContext context) {
        return operate(context, visit(context.left), context.sign, visit(context.right));
    }

    @Override
    public Long visitGroup(ToyParser.GroupContext context) {
        return visit(context.expression());
    }

    @Override
    public Long visitNumber(ToyParser.NumberContext context) {
        try {
            return Long.parseLong(context.getText());
        } catch (NumberFormatException cause) {
            throw fail(context, "overflow");
        }
    }

    @Override
    public Long visitVariable(ToyParser.VariableContext context) {
        return scopeOf(context.getText(), context).get(context.getText());
    }
}
