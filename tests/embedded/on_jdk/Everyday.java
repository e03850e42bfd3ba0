import java.math.*;
import java.net.*;
import java.nio.charset.Charset;
import java.text.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.logging.*;
import java.util.stream.*;

/** Numbers, time, text, concurrency on one thread, services and logging. */
public class Everyday {
    public interface Codec { String name(); }

    public static class Wave implements Codec {
        public String name() { return "wave"; }
    }

    volatile int counter;

    public static void main(String[] arguments) throws Exception {
        System.out.println(new BigDecimal(2).sqrt(new MathContext(40)) + " " + BigInteger.TEN.pow(30).nextProbablePrime());
        System.out.println(Double.toHexString(StrictMath.cbrt(0x1fp-1070)) + Double.toHexString(StrictMath.hypot(0x1.00000ffffp500, 0x1.fffffffffffffp499)));
        ZonedDateTime time = ZonedDateTime.of(2024, 3, 31, 1, 30, 0, 0, ZoneId.of("Europe/Berlin")).plusHours(1);
        System.out.println(time + " " + time.format(DateTimeFormatter.ofPattern("EEEE d MMMM yyyy z", Locale.US)));
        SimpleDateFormat dates = new SimpleDateFormat("yyyy-MMM-dd HH:mm zzz", Locale.US);
        dates.setTimeZone(TimeZone.getTimeZone("America/New_York"));
        System.out.println(dates.format(new Date(1L << 40)) + " " + String.format(Locale.US, "%tF %a %,.2f", time, 0.5, 1e6));
        System.out.println(new GregorianCalendar(1500, 1, 29).get(Calendar.DAY_OF_WEEK) + " " + Arrays.stream(Locale.class.getDeclaredClasses()).map(Class::getName).anyMatch("java.util.Locale$IsoCountryCode"::equals));
        System.out.println(new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.US)).format(12345.675));
        System.out.println(NumberFormat.getCurrencyInstance(Locale.US).format(3) + new MessageFormat(" {0,choice,1#one|1<many}", Locale.US).format(new Object[] {2}));
        System.out.println(URI.create("http://a/b/c?q").resolve("../d%20e").toURL() + " " + UUID.nameUUIDFromBytes(new byte[3]) + " " + UUID.randomUUID().version());
        System.out.println(Arrays.toString("\u20ac".getBytes(Charset.forName("windows-1252"))) + Normalizer.normalize("\u00e9", Normalizer.Form.NFD).length());
        BreakIterator words = BreakIterator.getWordInstance(Locale.US);
        words.setText("tick tock");
        System.out.println(words.next() + " " + InetAddress.getLoopbackAddress());
        System.out.println(Character.getName('x') + " " + "\u03b1".matches("\\p{IsGreek}") + " " + new Scanner("1;2").useDelimiter(";").nextInt());

        System.out.println(CompletableFuture.completedFuture(20).thenApply(n -> n + 1).thenCombine(CompletableFuture.completedFuture(2), (a, b) -> a * b).get());
        System.out.println(IntStream.range(0, 1000).parallel().boxed().collect(Collectors.groupingBy(n -> n % 3, ConcurrentSkipListMap::new, Collectors.counting())).toString());
        Lock lock = new ReentrantReadWriteLock().writeLock();
        System.out.println(lock.tryLock() + " " + new Semaphore(0).tryAcquire(1, TimeUnit.MILLISECONDS) + " " + new WeakHashMap<>(Map.of("k", 1)));
        System.out.println(AtomicIntegerFieldUpdater.newUpdater(Everyday.class, "counter").addAndGet(new Everyday(), 5));

        ServiceLoader.load(Codec.class).forEach(codec -> System.out.println(codec.name()));
        Logger log = Logger.getLogger("chips");
        log.setUseParentHandlers(false);
        StreamHandler handler = new StreamHandler(System.out, new java.util.logging.Formatter() {
            public String format(LogRecord record) { return record.getLevel() + " " + record.getSourceMethodName() + " " + formatMessage(record) + "\n"; }
        });
        log.addHandler(handler);
        log.log(Level.WARNING, "bus {0} is busy", 3);
        log.fine("hidden");
        System.getLogger("chips").log(System.Logger.Level.INFO, "through the system's logger");
        handler.flush();
        Logger.getGlobal().info("on the standard error");
    }
}
