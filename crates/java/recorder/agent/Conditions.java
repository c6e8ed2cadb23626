package java.wavestep;

import static java.wavestep.Wire.*;

import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/**
 * Tests the conditions of breakpoints on integer and boolean locals, so that a thread need not be {@link Hold held}
 * where one is false. It keeps its own copy of those locals, from the messages that report their writes.
 * Only the holder of the {@link Gate} uses it.
 */
final class Conditions {
    /** Any other value is an integer. */
    private static final long UNTOLD = Long.MIN_VALUE;
    private static final long FALSE = UNTOLD + 1;
    private static final long TRUE = UNTOLD + 2;

    /** Which of wavestep's sets of rules this is, or 0 for none. */
    static long edition;
    /** How many locals the conditions read. */
    private static int slots;
    private static Rule[] rules = {};
    /** The position in the test that is being run. */
    private static int at;

    /** What one message does: it begins a step, writes a local, and begins another step, each if at all. */
    static final class Rule {
        int head;
        long[] before;
        int slot;
        long[] after;
    }

    private Conditions() {}

    /** Fetches the rules if they have changed. wavestep must have read everything, since it tells the locals too. */
    static void refresh(ThreadState state) {
        long wanted = Ring.peek(CONDITIONS_AT);
        if (wanted == edition) return;
        edition = 0;
        if (wanted == 0) return;
        String[] texts = Ring.askForTexts(ABOUT_CONDITIONS, "");
        if (texts.length < 3) return;
        slots = Integer.parseInt(texts[1]);
        rules = new Rule[Integer.parseInt(texts[2])];
        int next = 3;
        for (int i = 0; i < rules.length; i++) {
            rules[i] = new Rule();
            rules[i].head = Integer.parseInt(texts[next++]);
            rules[i].before = numbers(texts[next++]);
            rules[i].slot = Integer.parseInt(texts[next++]);
            rules[i].after = numbers(texts[next++]);
        }
        long fetched = Long.parseLong(texts[0]);
        state.locals = new long[0];
        state.localsEdition = fetched;
        for (; next < texts.length; next++) {
            long[] local = numbers(texts[next]);
            at = 2;
            long value = run(local, state);
            store(state, (int) local[0], (int) local[1], value);
        }
        edition = fetched;
    }

    private static long[] numbers(String text) {
        String[] words = text.split(" ");
        long[] numbers = new long[words.length];
        for (int i = 0; i < words.length; i++) numbers[i] = Long.parseLong(words[i]);
        return numbers;
    }

    /** Takes note of a marked message, and tells whether it could be a stop. */
    @DontInline
    static boolean mayHold(long first, long second) {
        if (edition == 0 || Ring.peek(CONDITIONS_AT) != edition) return true;
        ThreadState state = Gate.holder;
        if (state.localsEdition != edition) {
            state.locals = new long[0];
            state.localsEdition = edition;
        }
        boolean isWrite = ((int) first & 0xf0) == WRITE;
        int head = isWrite ? (int) first & ~TAG_MASK : (int) first;
        for (Rule rule : rules) {
            if (rule.head != head) continue;
            boolean mayHold = passes(rule.before, state);
            if (rule.slot >= 0) store(state, state.depth, rule.slot, written(first, second));
            return mayHold || passes(rule.after, state);
        }
        return true;
    }

    private static long written(long first, long second) {
        switch ((int) first & TAG_MASK) {
            case BOOLEAN: return truth(first >> 32 != 0);
            case INT: return first >> 32;
            case LONG: return integer(second);
            default: return UNTOLD;
        }
    }

    private static void store(ThreadState state, int depth, int slot, long value) {
        int index = depth * slots + slot;
        if (index >= state.locals.length) {
            long[] more = Arrays.copyOf(state.locals, 2 * index + 1);
            Arrays.fill(more, state.locals.length, more.length, UNTOLD);
            state.locals = more;
        }
        state.locals[index] = value;
    }

    private static boolean passes(long[] test, ThreadState state) {
        at = 0;
        return run(test, state) != FALSE;
    }

    /** Each operation of a test comes before its operands. */
    private static long run(long[] test, ThreadState state) {
        int operation = (int) test[at++];
        switch (operation) {
            case TERM_UNTOLD: return UNTOLD;
            case TERM_TRUTH: return truth(test[at++] != 0);
            case TERM_INTEGER: return integer(test[at++]);
            case TERM_LOCAL:
                int index = state.depth * slots + (int) test[at++];
                return index < state.locals.length ? state.locals[index] : UNTOLD;
            case TERM_NOT:
                long operand = run(test, state);
                return isTruth(operand) ? truth(operand == FALSE) : UNTOLD;
            default:
                return binary(operation, run(test, state), run(test, state));
        }
    }

    /** As wavestep's `Precondition`, which tests the same steps again as it reads them. */
    private static long binary(int operation, long left, long right) {
        if (operation == TERM_AND && (left == FALSE || right == FALSE)) return FALSE;
        if (isTruth(left) && isTruth(right)) {
            if (operation == TERM_AND) return TRUE;
            if (operation == TERM_OR) return truth(left == TRUE || right == TRUE);
        }
        if (left <= TRUE || right <= TRUE) return UNTOLD;
        boolean areSmall = (int) left == left && (int) right == right;
        switch (operation) {
            case TERM_EQUAL: return truth(left == right);
            case TERM_LESS: return truth(left < right);
            case TERM_GREATER: return truth(left > right);
            case TERM_ADD: return areSmall ? small(left + right) : UNTOLD;
            case TERM_SUBTRACT: return areSmall ? small(left - right) : UNTOLD;
            case TERM_MULTIPLY: return areSmall ? small(left * right) : UNTOLD;
            case TERM_REMAINDER: return left >= 0 && right > 0 ? small(left % right) : UNTOLD;
            default: return UNTOLD;
        }
    }

    private static long small(long value) {
        return (int) value == value ? value : UNTOLD;
    }

    private static long integer(long value) {
        return value > TRUE ? value : UNTOLD;
    }

    private static long truth(boolean value) {
        return value ? TRUE : FALSE;
    }

    private static boolean isTruth(long value) {
        return value == TRUE || value == FALSE;
    }
}
