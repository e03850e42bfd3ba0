package kernels;

import java.util.HashMap;
import java.util.Map;

/** Puts, looks up and removes boxed keys, and clears the map. */
public class HashMapChurn extends Kernel {
    private final Map<Integer, Integer> map = new HashMap<>();

    long round(int seed) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            seed = next(seed);
            int key = seed & 0x3fff;
            Integer old = map.get(key);
            if (old == null) map.put(key, i);
            else if ((old & 3) == 0) sum += map.remove(key);
            else map.put(key, old + 1);
            if (map.containsKey(key ^ 1)) sum++;
        }
        sum += map.size();
        map.clear();
        return sum;
    }
}
