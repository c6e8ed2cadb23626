package java.wavestep;

import static java.wavestep.Memory.RAW;
import static java.wavestep.Wire.*;

import java.nio.charset.StandardCharsets;

/**
 * A second way to wavestep, for classes that only get write barriers. It needs no {@link Gate}: the holder of that
 * may itself be waiting for one of the JDK's classes, which another thread is loading.
 */
final class Mailbox {
    private static final long FIRST_BYTE = RAW.arrayBase(byte[].class);
    static final Object SENDING = new Object();

    private static long sent;

    private Mailbox() {}

    /** Returns the class with its barriers, or null if it stays as it is. {@code use} is a {@code LIBRARY_} constant. */
    static byte[] rewrite(int use, String loaderChain, byte[] bytes) {
        byte[] subject = loaderChain.getBytes(StandardCharsets.UTF_8);
        long start = Ring.Mapped.BASE + 8L * MAIL_AT;
        // wavestep is told of a class that is too large, though it cannot be given it.
        int length = Math.min(bytes.length, 8 * MAIL_WORDS - subject.length);
        synchronized (SENDING) {
            if (Ring.peek(ORDER_AT) != 0) return null;
            RAW.copy(subject, FIRST_BYTE, null, start, subject.length);
            RAW.copy(bytes, FIRST_BYTE, null, start + subject.length, length);
            poke(MAIL_USE_AT, use);
            poke(MAIL_SUBJECT_LENGTH_AT, subject.length);
            poke(MAIL_LENGTH_AT, subject.length + bytes.length);
            RAW.storeFence();
            poke(MAIL_SENT_AT, ++sent);
            if (!Ring.await(MAIL_ANSWERED_AT, sent)) return null;
            byte[] answer = new byte[(int) Ring.peek(MAIL_LENGTH_AT)];
            RAW.copy(null, start, answer, FIRST_BYTE, answer.length);
            return answer.length == 0 ? null : answer;
        }
    }

    private static void poke(int index, long value) {
        RAW.putLong(Ring.Mapped.BASE + 8L * index, value);
    }
}
