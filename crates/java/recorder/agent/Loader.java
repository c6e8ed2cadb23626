package java.wavestep;

/** Numbers class loaders, since a class is a name and a loader. */
final class Loader extends WeakTable.Note {
    private static final WeakTable<Loader> ALL = new WeakTable<>();
    private static int count;

    private final int number = ++count;

    private Loader(ClassLoader loader) {
        super(loader);
    }

    /** The numbers of a loader and its ancestors, down to the boot loader's 0. */
    static String chain(ClassLoader loader) {
        StringBuilder numbers = new StringBuilder();
        for (; loader != null; loader = loader.getParent()) {
            Loader known = ALL.find(loader);
            if (known == null) known = add(loader);
            numbers.append(known.number).append(' ');
        }
        return numbers.append(0).toString();
    }

    private static synchronized Loader add(ClassLoader loader) {
        Loader known = ALL.find(loader);
        if (known == null) ALL.add(known = new Loader(loader));
        return known;
    }
}
