package blink;

import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.Test;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThreadExecutor;

public class LampTest {
    @Test
    public void changesAfterEachPause() {
        Lamp lamp = new Lamp();
        List<Boolean> seen = new ArrayList<>();
        IRunnable watcher = new IRunnable() {
            @Override
            @Interruptible
            public void run() {
                for (int i = 0; i < 3; i++) {
                    seen.add(lamp.on);
                    Clock.pause();
                }
            }
        };
        new SerialThreadExecutor(lamp, watcher).execute();
        assertEquals(List.of(true, false, true), seen);
    }
}
