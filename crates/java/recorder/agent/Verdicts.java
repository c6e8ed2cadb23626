package java.wavestep;

import static java.wavestep.Wire.*;

import jdk.internal.vm.annotation.DontInline;

/** What wavestep has said of the calls on one class: whether each is harmless, or could be seen from outside. */
final class Verdicts extends WeakTable.Note {
    private static final WeakTable<Verdicts> ALL = new WeakTable<>();
    private static final Verdicts WITHOUT_RECEIVER = new Verdicts(null);

    /** Sorted. Each is twice a callee's number, plus one if it is harmless. Any thread may read it, so it is replaced whole. */
    private volatile int[] known = {};

    private Verdicts(Class<?> receiver) {
        super(receiver);
    }

    static boolean isHarmless(int callee, Class<?> receiver) {
        Verdicts verdicts = receiver == null ? WITHOUT_RECEIVER : ALL.find(receiver);
        if (verdicts != null) {
            int[] known = verdicts.known;
            int index = firstFrom(known, callee);
            if (index < known.length && known[index] >> 1 == callee) return (known[index] & 1) != 0;
        }
        return ask(callee, receiver);
    }

    /** The index of the first verdict on this callee or a later one. */
    private static int firstFrom(int[] known, int callee) {
        int low = 0;
        for (int high = known.length; low < high; ) {
            int middle = low + high >>> 1;
            if (known[middle] >> 1 < callee) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    @DontInline
    private static boolean ask(int callee, Class<?> receiver) {
        ThreadState state = Gate.enter();
        if (state == null) return false;
        try {
            String type = receiver == null ? "\0" : receiver.getName() + '\0' + Loader.chain(receiver.getClassLoader());
            String answer = Ring.askForTexts(ABOUT_CALL, callee + "\0" + type)[0];
            // There is no answer where the callee's class has yet to load.
            if (!answer.isEmpty()) of(receiver).add(callee, answer.equals("true"));
            return answer.equals("true");
        } catch (OutOfMemoryError | SecurityException refused) {
            return false;
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            state.busy = false;
        }
    }

    private static Verdicts of(Class<?> receiver) {
        Verdicts verdicts = receiver == null ? WITHOUT_RECEIVER : ALL.find(receiver);
        if (verdicts == null) ALL.add(verdicts = new Verdicts(receiver));
        return verdicts;
    }

    private void add(int callee, boolean isHarmless) {
        int index = firstFrom(known, callee);
        int[] more = new int[known.length + 1];
        System.arraycopy(known, 0, more, 0, index);
        more[index] = 2 * callee + (isHarmless ? 1 : 0);
        System.arraycopy(known, index, more, index + 1, known.length - index);
        known = more;
    }
}
