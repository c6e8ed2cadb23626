package java.wavestep;

/** An object that the recording has named. From then on, every change to it is reported or it is unknown. */
class Tracked extends WeakTable.Note {
    /** Unknown until its next snapshot. */
    static final int HIDDEN = -1;
    /** Unknown for good, because it is too large. */
    static final int ABANDONED = -2;
    /** Unknown until the program comes nearer to it. See {@link Reach}. */
    static final int FAR = -3;

    /** The id by which values refer to it: that of its {@link Shell}, if it has one. */
    final long shownId;
    final Layout layout;
    /** How many cells or entries the recording has for it, or why it has none. */
    int size = HIDDEN;
    /** A hash of its content as recorded, or 0 if that was not worked out since the last change. */
    long digest;
    /** Null until unrecorded code has changed it. */
    Dirty.Marks marks;
    /** Null unless it has been met only inside a library's objects. */
    Reach reach;

    Tracked(Object subject, long id, Layout layout) {
        super(subject);
        this.shownId = layout.shell == null ? id : id + 1;
        this.layout = layout;
    }

    /** The id of its content. */
    final long id() {
        return layout.shell == null ? shownId : shownId - 1;
    }
}
