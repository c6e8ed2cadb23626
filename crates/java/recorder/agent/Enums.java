package java.wavestep;

import static java.wavestep.Memory.RAW;

import java.util.EnumMap;
import java.util.EnumSet;

/** Reads the collections of an enum's constants. They are small, so each change sends one whole. */
final class Enums {
    private Enums() {}

    static final class OfMap extends Reader {
        private final long keys = Memory.field(EnumMap.class, "keyUniverse");
        private final long values = Memory.field(EnumMap.class, "vals");
        private final long count = Memory.field(EnumMap.class, "size");
        private final Object maskedNull = Memory.constant(EnumMap.class, "NULL");

        @Override int size(Object map) { return RAW.getInt(map, count); }

        @Override
        int pushCells(Object map) {
            Object[] constants = (Object[]) RAW.getObject(map, keys);
            Object[] held = (Object[]) RAW.getObject(map, values);
            for (int i = 0; i < held.length; i++) {
                Object value = held[i];
                if (value == null) continue;
                Heap.cell(constants[i]);
                Heap.cell(value == maskedNull ? null : value);
            }
            return size(map);
        }
    }

    /** It has a bit for each constant: in one long, or for more than 64 in an array of them. */
    static final class OfSet extends Reader {
        private final long universe = Memory.field(EnumSet.class, "universe");
        private final boolean isJumbo;
        private final long bits;

        OfSet(Class<?> type) {
            isJumbo = type.getName().endsWith("JumboEnumSet");
            bits = Memory.field(type, "elements");
        }

        @Override int size(Object set) { return ((EnumSet<?>) set).size(); }

        @Override
        int pushCells(Object set) {
            Object[] constants = (Object[]) RAW.getObject(set, universe);
            for (int first = 0; first < constants.length; first += Long.SIZE) {
                long rest = isJumbo ? ((long[]) RAW.getObject(set, bits))[first / Long.SIZE] : RAW.getLong(set, bits);
                for (; rest != 0; rest &= rest - 1) Heap.cell(constants[first + Long.numberOfTrailingZeros(rest)]);
            }
            return size(set);
        }
    }
}
