package java.wavestep;

import static java.wavestep.Wire.*;

import java.util.concurrent.Future;
import jdk.internal.vm.annotation.DontInline;

/**
 * The hooks that link a thread to the step that started it, and a task to the step that submitted it.
 * Such a step is marked in the stream, and the mark is kept beside the thread or the task until that runs.
 */
public final class Tasks {
    /** The step at which a thread with this many frames submitted something. Marks are numbered from 1. */
    static final class Mark {
        final long number;
        final int thread;
        final int depth;

        Mark(long number, ThreadState state) {
            this.number = number;
            thread = state.id;
            depth = state.depth;
        }
    }

    /** One of several times that a plain {@code Runnable} was given to a pool. Its mark may be null. */
    static final class Submission {
        final Mark mark;
        Submission next;

        Submission(Mark mark) {
            this.mark = mark;
        }
    }

    /** The submissions of one {@code Runnable} to one pool that have yet to run, oldest first. */
    static final class Backlog extends WeakTable.Note {
        Submission first;
        Submission last;
        Backlog other;

        Backlog(Object pool) {
            super(pool);
        }
    }

    static final class Task extends WeakTable.Note {
        /** For every run of it. */
        volatile Mark mark;
        /** Whether that is of its making, which says more than a later handing over. */
        boolean isFixed;
        Backlog backlogs;

        Task(Object task) {
            super(task);
        }
    }

    /** A task that a thread is running. */
    static final class Run {
        final Object task;
        final Mark mark;
        /** How many recorded frames were there before it. */
        final int depth;
        final Run outer;

        Run(Object task, Mark mark, int depth, Run outer) {
            this.task = task;
            this.mark = mark;
            this.depth = depth;
            this.outer = outer;
        }
    }

    /** Adding to either takes its lock, which also guards the backlogs. */
    private static final WeakTable<Task> TASKS = new WeakTable<>();
    private static final WeakTable<Task> THREADS = new WeakTable<>();
    private static long marks;

    private Tasks() {}

    public static void starting(Object thread) {
        if (THREADS.find(thread) == null) keep(THREADS, thread, false);
    }

    /** A task is being handed over, to run once or again and again. */
    public static void submitting(Object task) {
        keep(TASKS, task, false);
    }

    /** A stage of a future has been made, which whoever completes the stage before it will hand over. */
    public static void made(Object task) {
        keep(TASKS, task, true);
    }

    @DontInline
    private static void keep(WeakTable<Task> table, Object task, boolean isFixed) {
        try {
            Task known = task == null ? null : table.find(task);
            if (task == null || known != null && known.isFixed) return;
            Mark mark = mark();
            if (mark == null && known == null) return;
            synchronized (table) {
                known = noteOf(task, table);
                known.isFixed = isFixed && mark != null;
                known.mark = mark;
            }
        } catch (OutOfMemoryError exhausted) {
            // The task has no link.
        }
    }

    /** As {@link #submitting}, for a pool that may be given one object many times. */
    @DontInline
    public static void executing(Object task, Object pool) {
        Task known = task == null ? null : TASKS.find(task);
        if (task == null || task instanceof Future) {
            if (known == null) submitting(task);
            return;
        }
        try {
            Mark mark = mark();
            if (mark == null && known == null) return;
            synchronized (TASKS) {
                known = noteOf(task, TASKS);
                Backlog backlog = backlog(known, pool);
                if (backlog == null) {
                    backlog = new Backlog(pool);
                    backlog.other = known.backlogs;
                    known.backlogs = backlog;
                }
                Submission added = new Submission(mark);
                if (backlog.first == null) backlog.first = added;
                else backlog.last.next = added;
                backlog.last = added;
            }
        } catch (OutOfMemoryError exhausted) {
            // The task has no link.
        }
    }

    /** A pool has rejected or removed a task. Its runs that are still to come can no longer be told apart. */
    public static void withdrawing(Object task, Object pool) {
        Task known = task == null ? null : TASKS.find(task);
        if (known == null) return;
        synchronized (TASKS) {
            Backlog backlog = backlog(known, pool);
            if (backlog == null || backlog.first == null) return;
            // One fewer is left, and none of them has a mark.
            Submission rest = backlog.first.next;
            backlog.first = null;
            for (; rest != null; rest = rest.next) {
                Submission blank = new Submission(null);
                if (backlog.first == null) backlog.last = blank;
                blank.next = backlog.first;
                backlog.first = blank;
            }
        }
    }

    private static Task noteOf(Object task, WeakTable<Task> table) {
        Task known = table.find(task);
        if (known == null) table.add(known = new Task(task));
        return known;
    }

    /** It drops the empty backlogs of other pools on its way. */
    private static Backlog backlog(Task task, Object pool) {
        for (Backlog backlog = task.backlogs, newer = null; backlog != null; backlog = backlog.other) {
            if (backlog.get() == pool) return backlog;
            if (backlog.first != null && backlog.get() != null) newer = backlog;
            else if (newer == null) task.backlogs = backlog.other;
            else newer.other = backlog.other;
        }
        return null;
    }

    /** Marks the current step. Library code that runs a task passes on that task's mark. */
    private static Mark mark() {
        ThreadState state = ThreadState.existing();
        if (state == null || state.muted > 0) return null;
        if (state.run != null && state.run.depth == state.depth && state.run.mark != null) return state.run.mark;
        if (state.depth == 0 || Gate.enter() == null) return null;
        try {
            Mark mark = new Mark(marks + 1, state);
            Threads.tell(THREAD_MARK, 0, ++marks);
            return mark;
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        } finally {
            state.busy = false;
        }
    }

    /** The thread begins a task, perhaps in the middle of another. */
    public static void running(Object task) {
        Task known = TASKS.find(task);
        begin(task, known == null ? null : known.mark, false);
    }

    /** As {@link #running}. But with no mark of its own, it is a part of the task that is running. */
    public static void runningPart(Object task) {
        Task known = TASKS.find(task);
        if (known != null) begin(task, known.mark, false);
    }

    /** A pool's thread begins its next task. */
    public static void runningNext(Object thread, Object task, Object pool) {
        Task known = TASKS.find(task);
        Mark mark = known == null ? null : known.mark;
        if (known != null && !(task instanceof Future)) {
            synchronized (TASKS) {
                Backlog backlog = backlog(known, pool);
                Submission oldest = backlog == null ? null : backlog.first;
                if (oldest != null) backlog.first = oldest.next;
                mark = oldest == null ? null : oldest.mark;
            }
        }
        begin(null, mark, true);
    }

    /** A timer's thread begins its next task. */
    public static void runningNext(Object task) {
        Task known = TASKS.find(task);
        begin(null, known == null ? null : known.mark, true);
    }

    /** A pool's thread is between tasks. */
    public static void idle() {
        begin(null, null, true);
    }

    @DontInline
    private static void begin(Object task, Mark mark, boolean isOutermost) {
        try {
            ThreadState state = mark == null ? ThreadState.existing() : ThreadState.current();
            if (state == null || mark == null && state.run == null) return;
            setRun(state, isOutermost && mark == null ? null : new Run(task, mark, state.depth, isOutermost ? null : state.run));
        } catch (OutOfMemoryError exhausted) {
            // With no link it is better off than with the last task's.
            ThreadState state = ThreadState.existing();
            if (state != null) setRun(state, null);
        }
    }

    public static void finished(Object task) {
        ThreadState state = ThreadState.existing();
        if (state != null && state.run != null && state.run.task == task) setRun(state, state.run.outer);
    }

    /** Most tasks run no recorded code, so the thread tells of its task only when it next enters the gate. */
    private static void setRun(ThreadState state, Run run) {
        state.run = run;
        state.hasUntoldRun = true;
        if (Gate.favoured == state && Gate.enterSlowly(true) != null) state.busy = false;
    }

    /** For the thread itself, inside the gate. */
    static void tellRun(ThreadState state) {
        Run run = state.run;
        Mark mark = run == null ? null : run.mark;
        // A frame that runs a task which it submitted itself is on the stack already.
        boolean isLinked = mark != null && (mark.thread != state.id || mark.depth != run.depth);
        Threads.tell(THREAD_RUNS_TASK, isLinked ? run.depth : 0, isLinked ? mark.number : 0);
        state.hasUntoldRun = false;
    }

    /** For the holder of the gate, when the thread has just appeared in the recording. */
    static void tellStart(Thread thread) {
        Task known = THREADS.find(thread);
        if (known != null && known.mark != null) Threads.tell(THREAD_STARTED_AT, 0, known.mark.number);
    }
}
