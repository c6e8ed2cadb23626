global class Matcher {
    Pattern compiled;
    String input;
    // The part of the input that is searched, and where that starts.
    String searched;
    Integer offset;
    // The start and end of each group in the last match, within the searched part. Null if there is no match.
    List<Integer> bounds;
    Integer resumeAt;

    Matcher(Pattern compiled, String input) {
        this.compiled = compiled;
        reset(input);
    }

    global static String quoteReplacement(String text) {
        return text.replace('\\', '\\\\').replace('$', '\\$');
    }

    global Boolean matches() {
        return search(0, true);
    }

    global Boolean lookingAt() {
        bounds = search(0, false) && bounds[0] == 0 ? bounds : null;
        resumeAt = bounds == null ? 0 : resumeAt;
        return bounds != null;
    }

    global Boolean find() {
        return search(resumeAt, false);
    }

    global Boolean find(Integer start) {
        if (start < 0 || start > input.length()) {
            throw new StringException('Illegal start index');
        }
        return reset().search(start, false);
    }

    Boolean search(Integer start, Boolean isWhole) {
        bounds = start > searched.length() ? null : Pattern.search(compiled.regex, searched, start, isWhole);
        if (bounds != null) {
            resumeAt = bounds[0] == bounds[1] ? bounds[1] + 1 : bounds[1];
        }
        return bounds != null;
    }

    global Integer groupCount() {
        return compiled.groups;
    }

    global String group() {
        return group(0);
    }

    global String group(Integer index) {
        return start(index) < 0 ? null : input.substring(start(index), end(index));
    }

    global String group(String name) {
        return group(Pattern.groupNamed(compiled.regex, name));
    }

    global Integer start() {
        return start(0);
    }

    global Integer start(Integer index) {
        return bound(index, 0);
    }

    global Integer end() {
        return end(0);
    }

    global Integer end(Integer index) {
        return bound(index, 1);
    }

    Integer bound(Integer index, Integer side) {
        if (bounds == null) {
            throw new StringException('No match found');
        }
        if (index < 0 || index > compiled.groups) {
            throw new StringException('No group ' + index);
        }
        Integer found = bounds[2 * index + side];
        return found < 0 ? found : offset + found;
    }

    global String replaceAll(String replacement) {
        return reset().input.replaceAll(compiled.regex, replacement);
    }

    global String replaceFirst(String replacement) {
        return reset().input.replaceFirst(compiled.regex, replacement);
    }

    global Matcher reset() {
        return reset(input);
    }

    global Matcher reset(String input) {
        this.input = input;
        return region(0, input.length());
    }

    global Matcher region(Integer start, Integer stop) {
        searched = input.substring(start, stop);
        offset = start;
        bounds = null;
        resumeAt = 0;
        return this;
    }

    global Integer regionStart() {
        return offset;
    }

    global Integer regionEnd() {
        return offset + searched.length();
    }

    global Boolean hasAnchoringBounds() {
        return true;
    }

    global Boolean hasTransparentBounds() {
        return false;
    }

    global Pattern pattern() {
        return compiled;
    }

    global Matcher usePattern(Pattern other) {
        compiled = other;
        bounds = null;
        return this;
    }
}
