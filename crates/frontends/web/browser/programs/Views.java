/** Objects that describe themselves, an exception that words its message, and a sublist that becomes unknown. */
public class Views {
    static String mark = "";

    static class Element {
        final String tag;
        final Element parent;
        int width;

        Element(String tag, Element parent) { this.tag = tag; this.parent = parent; }

        int getWidth() { return width; }

        @Override public String toString() { return "<" + tag + ">" + mark; }
    }

    static class TooWide extends RuntimeException {
        final int by;

        TooWide(int by) { this.by = by; }

        @Override public String getMessage() { return "too wide by " + by; }
    }

    public static void main(String[] args) {
        Element list = new Element("ul", null);
        Element item = new Element("b", list);
        java.util.List<Element> all = java.util.Arrays.asList(list, item);
        item.width = 7;
        mark = "!";
        java.util.List<Integer> whole = new java.util.ArrayList<>(java.util.Collections.nCopies(4, 0)), data = whole.subList(0, 4);
        whole.add(2);
        try {
            throw new TooWide(3);
        } catch (TooWide wide) {
            System.out.println(item + " " + wide.getMessage());
        }
    }
}
