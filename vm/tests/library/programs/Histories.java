import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;

/** Long random histories of the ordered collections, changed through iterators too. */
public class Histories {
    record Event(int time, int id) {}

    public static void main(String[] arguments) {
        List<Supplier<Collection<Event>>> kinds = List.of(ArrayList::new, LinkedList::new, ArrayDeque::new, Vector::new, LinkedHashSet::new,
                ConcurrentLinkedQueue::new, () -> new PriorityQueue<>(Comparator.comparingInt(Event::time)),
                () -> new TreeSet<>(Comparator.comparingInt(Event::time)));
        for (int seed = 0; seed < 80; seed++) {
            Random random = new Random(seed);
            Collection<Event> events = kinds.get(seed % kinds.size()).get();
            long digest = 0;
            for (int step = 0; step < 600; step++) {
                Event event = new Event(random.nextInt(5 + seed * 3), step);
                digest = digest * 31 + Objects.hashCode(change(events, event, random));
                if (step % 8 == 0) digest = digest * 31 + Arrays.hashCode(events.toArray());
            }
            System.out.println(events.getClass().getSimpleName() + " " + events.size() + " " + digest);
            try {
                // The JDK's ArrayDeque notices only some changes.
                if (events instanceof ArrayDeque) continue;
                for (Event event : events) {
                    if (event.id() % 3 == 0) events.add(new Event(-1, 1));
                }
            } catch (ConcurrentModificationException e) {
                System.out.println("refused a change during iteration");
            }
        }
        List<String> listeners = new CopyOnWriteArrayList<>(List.of("a", "b"));
        for (String listener : listeners) listeners.add(listener + "'");
        Map<Integer, String> open = new ConcurrentHashMap<>(Map.of(1, "a", 2, "b", 3, "c"));
        for (int key : open.keySet()) open.remove(key % 2 * key);
        System.out.println(listeners + " " + open);
    }

    static Object change(Collection<Event> events, Event event, Random random) {
        int choice = random.nextInt(20);
        if (choice < 9) return events.add(event);
        if (choice == 9) return event.time() < 2 && events.removeIf(other -> other.id() % 3 == 0);
        if (choice == 10) {
            int digest = 0;
            for (Iterator<Event> each = events.iterator(); each.hasNext(); ) {
                digest = digest * 31 + each.next().id();
                if (random.nextInt(12) == 0) each.remove();
            }
            return digest;
        }
        if (events instanceof List<Event> list && choice < 15) {
            int index = random.nextInt(list.size() + 1);
            if (choice == 11) list.sort(Comparator.comparing(Event::time));
            if (choice == 12) list.subList(index, Math.min(list.size(), index + 2)).clear();
            ListIterator<Event> place = list.listIterator(Math.min(index, list.size()));
            place.add(event);
            if (choice == 13 && place.previous() == event) place.remove();
            return place.nextIndex();
        }
        if (events instanceof TreeSet<Event> set) return Arrays.asList(set.lower(event), set.ceiling(event), set.tailSet(event).size(), set.remove(event));
        if (events instanceof Deque<Event> deque && choice < 18) return choice < 17 ? deque.offerFirst(event) : deque.pollLast();
        return events instanceof Queue<Event> queue ? queue.poll() : events.contains(event);
    }
}
