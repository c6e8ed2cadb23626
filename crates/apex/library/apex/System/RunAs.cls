public class RunAs {
    // The users of the System.runAs blocks that are under way, innermost last.
    public static List<SObject> users = new List<SObject>();
}
