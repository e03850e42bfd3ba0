// java 25
import java.util.*;

/** Hash maps iterate as the JDK's do, whatever their history, also when buckets are crowded enough to become trees. */
public class HashOrder {
    public static void main(String[] arguments) {
        for (int seed = 0; seed < 120; seed++) {
            Random random = new Random(seed);
            HashMap<Object, Integer> map = switch (seed % 4) {
                case 0 -> new HashMap<>();
                case 1 -> new HashMap<>(random.nextInt(70));
                case 2 -> new HashMap<>(random.nextInt(9), 0.3f + random.nextInt(30) / 7f);
                default -> new LinkedHashMap<>(1, 0.75f, random.nextBoolean());
            };
            int spread = 2 + random.nextInt(300);
            long digest = 0;
            for (int step = 0; step < 700; step++) {
                int n = random.nextInt(spread);
                Object key = switch (seed % 5) {
                    case 0 -> n == 0 ? null : "key" + n;
                    case 1 -> n * 64;
                    case 2 -> (long) n << 32 | n ^ n % 3;
                    case 3 -> n * 65537 * 16 + n % 2;
                    default -> n * 0.25;
                };
                int value = step;
                Object result = switch (random.nextInt(16)) {
                    case 0, 1, 2 -> map.put(key, value);
                    case 3, 4, 5 -> map.remove(key);
                    case 6 -> map.merge(key, value, (a, b) -> a % 5 == 0 ? null : a + b);
                    case 7 -> map.computeIfAbsent(key, k -> value);
                    case 8 -> map.compute(key, (k, old) -> value % 7 == 0 ? null : value);
                    case 9 -> map.putIfAbsent(key, value);
                    case 10 -> map.computeIfPresent(key, (k, old) -> old % 2 == 0 ? null : old + 1);
                    case 11 -> n % 9 == 0 && map.values().removeIf(v -> v % 4 == 1);
                    case 12 -> n % 9 == 1 ? copies(map) : 0;
                    default -> map.get(key);
                };
                digest = digest * 31 + Objects.hashCode(result);
                if (step % 10 == 0) digest = digest * 31 + new ArrayList<>(map.entrySet()).hashCode();
                if (step == 500 && seed % 7 == 0) map.clear();
            }
            System.out.println(seed + " " + map.size() + " " + digest);
        }
        // With chains alone this would take 10^10 comparisons.
        Set<Long> colliding = new HashSet<>();
        for (long i = 0; i < 100_000; i++) colliding.add(i << 32 | i);
        System.out.println(colliding.size() + " " + colliding.iterator().next());
        Map<String, Integer> recent = new LinkedHashMap<>(4, 0.75f, true) {
            protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) { return size() > 3; }
        };
        for (String word : "a b c a d b e a".split(" ")) System.out.println(recent.merge(word, 1, Integer::sum) + " " + recent);
    }

    static int copies(HashMap<Object, Integer> map) {
        Map<Object, Integer> grown = new HashMap<>(Map.of("x", 1));
        grown.putAll(map);
        grown.remove("x");
        return List.of(new HashMap<>(map), map.clone(), new HashSet<>(map.keySet()), grown).toString().hashCode();
    }
}
