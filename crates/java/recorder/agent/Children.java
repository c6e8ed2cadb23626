package java.wavestep;

import static java.wavestep.Wire.*;

import java.util.Map;

/**
 * The hooks for a process that this JVM starts. wavestep adds its options to the command of another JVM, and says
 * what becomes of the variables that it put into the environment.
 */
public final class Children {
    private Children() {}

    /** Returns the environment for a command. None stands for this process's own. */
    @SuppressWarnings("unchecked")
    public static Map<String, String> environment(Object command, Object given) {
        Map<String, String> wanted = given == null ? System.getenv() : (Map<String, String>) given;
        StringBuilder question = new StringBuilder().append(Agent.active);
        for (String name : OPTION_VARIABLES.split(" ")) question.append('\0').append(wanted.getOrDefault(name, ""));
        String[] values = Agent.ask(ABOUT_ENVIRONMENT, question + "\0" + String.join("\0", (String[]) command));
        if (values.length == 1) return (Map<String, String>) given;
        // The JDK takes only its own kind of map, and the program's must stay as it is.
        Map<String, String> copy = new ProcessBuilder().environment();
        if (given != null) copyInto(copy, wanted);
        int index = 0;
        for (String name : OPTION_VARIABLES.split(" ")) {
            String value = values[index++];
            if (value.isEmpty()) copy.remove(name);
            else copy.put(name, value);
        }
        return copy;
    }

    /** An inherited variable that is not valid text keeps its bytes only if it is left alone. */
    private static void copyInto(Map<String, String> inherited, Map<String, String> wanted) {
        inherited.keySet().retainAll(wanted.keySet());
        for (Map.Entry<String, String> variable : wanted.entrySet()) {
            if (!variable.getValue().equals(inherited.get(variable.getKey()))) inherited.put(variable.getKey(), variable.getValue());
        }
    }

    /** Returns the command to run in place of this one. */
    public static String[] command(Object given) {
        String[] answer = Agent.ask(ABOUT_COMMAND, String.join("\0", (String[]) given));
        return answer.length == 1 ? (String[]) given : answer;
    }
}
