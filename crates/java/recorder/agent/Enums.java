package java.wavestep;

import static java.wavestep.Memory.RAW;

import java.util.EnumMap;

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

    /** For an enum of up to 64 constants. */
    static final class OfSet extends Reader {
        private final long universe = Memory.field("java.util.RegularEnumSet", "universe");
        private final long bits = Memory.field("java.util.RegularEnumSet", "elements");

        @Override int size(Object set) { return Long.bitCount(RAW.getLong(set, bits)); }

        @Override
        int pushCells(Object set) {
            Object[] constants = (Object[]) RAW.getObject(set, universe);
            for (long rest = RAW.getLong(set, bits); rest != 0; rest &= rest - 1) {
                Heap.cell(constants[Long.numberOfTrailingZeros(rest)]);
            }
            return size(set);
        }
    }
}
