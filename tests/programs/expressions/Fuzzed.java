import java.math.*;
import java.util.*;
import java.util.stream.*;

/** A small program with many kinds of instruction, whose recording the fuzzer damages. */
public class Fuzzed {
    enum Kind { CAT, DOG; int weight() { return ordinal() * 10; } }

    static class Pet {
        String name;
        long age;

        Pet(String name, long age) { this.name = name; this.age = age; }
        @Override public boolean equals(Object other) { return other instanceof Pet && name.equals(((Pet) other).name); }
        @Override public int hashCode() { return Objects.hash(name, age); }
        @Override public String toString() { return name + age; }
    }

    static int calls = 1;

    public static void main(String[] arguments) {
        Pet pet = new Pet("Rex", 3);
        int[] cells = {3, 1, 2};
        List<String> words = new ArrayList<>(Arrays.asList("b ", "a", "b "));
        Set<Pet> pets = new HashSet<>(Collections.singleton(pet));
        Map<Pet, Integer> ages = new HashMap<>();
        ages.put(pet, 3);
        BigDecimal price = new BigDecimal("1.50");
        Kind kind = Kind.DOG;
        System.out.println(kind);
    }

    static String tally(List<String> words) {
        Map<String, Integer> counts = new TreeMap<>();
        for (String word : words) counts.merge(word, calls++, (a, b) -> a + b);
        return new StringBuilder().append(counts).reverse().toString();
    }

    static double sum(int[] cells, long scale) {
        double[][] grid = new double[2][cells.length];
        for (int i = 0; i < cells.length; i++) grid[i & 1][i] += cells[i] * scale >> 1;
        return grid[0][0] / grid[1][1];
    }

    static String describe(Pet pet) {
        switch (pet.age > 2 ? Kind.DOG : Kind.CAT) {
            case DOG: return "dog " + pet;
            default: return "cat";
        }
    }

    static int safely(Pet pet) {
        try {
            synchronized (pet) { return 1 / (int) (pet.age - 3); }
        } catch (ArithmeticException thrown) {
            return -1;
        }
    }
}
