package example.overload;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** What {@code benchmarks/overload} overloads. It knows nothing of what protects it. */
@SpringBootApplication
@RestController
public class Service {
    private static volatile long sink;

    private final JdbcTemplate database;
    private final Calls calls;
    /** A downstream with 20 servers, and a queue that its callers cannot see. */
    private final Semaphore downstream = new Semaphore(20, true);
    private final AtomicInteger jobQueries = new AtomicInteger();
    private final long stepsInAMillisecond = calibrate();

    Service(JdbcTemplate database, Calls calls) {
        this.database = database;
        this.calls = calls;
        database.execute("create alias nap for 'java.lang.Thread.sleep(long)'");
    }

    public static void main(String[] arguments) {
        SpringApplication.run(Service.class, arguments);
    }

    @RequestMapping({"/db/{millis}", "/db/report/{millis}", "/db/checkout/{millis}", "/db/long/{millis}",
        "/db/burst/{millis}"})
    String query(@PathVariable("millis") int millis) {
        database.queryForList("select nap(?)", millis);
        return "done";
    }

    @GetMapping("/db/cached")
    String cached(@RequestParam("hit") boolean hit) {
        return hit ? "done" : query(100);
    }

    /** Starts a job whose 30 threads make queries of 200 ms for that long. */
    @GetMapping("/job/{seconds}")
    void startJob(@PathVariable("seconds") int seconds) {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        jobQueries.set(0);
        for (int thread = 0; thread < 30; thread++) {
            Thread.ofPlatform().daemon().start(() -> {
                while (System.nanoTime() < end) {
                    query(200);
                    jobQueries.incrementAndGet();
                }
            });
        }
    }

    /** Fails unless the job has made that many queries. */
    @GetMapping("/job/made/{queries}")
    ResponseEntity<Void> checkJob(@PathVariable("queries") int queries) {
        return ResponseEntity.status(jobQueries.get() >= queries ? 200 : 409).build();
    }

    @GetMapping({"/cpu/{millis}", "/cpu/checkout/{millis}"})
    String compute(@PathVariable("millis") int millis) {
        spin(millis * stepsInAMillisecond);
        return "done";
    }

    @GetMapping("/free")
    String free() {
        return "done";
    }

    @GetMapping("/page")
    String page() throws Exception {
        calls.fanOut(8, () -> nap(50));
        return "done";
    }

    @RequestMapping("/remote")
    String remote() throws Exception {
        return calls.remote(() -> {
            downstream.acquire();
            try {
                return nap(100);
            } finally {
                downstream.release();
            }
        });
    }

    static String nap(int millis) throws InterruptedException {
        Thread.sleep(millis);
        return "done";
    }

    /** With every processor busy, as under load, since two of them may share a core. */
    private static long calibrate() {
        long steps = 2_000_000;
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long[] times = IntStream.range(0, 200).parallel().mapToLong(_ -> {
            long start = threads.getCurrentThreadCpuTime();
            spin(steps);
            return threads.getCurrentThreadCpuTime() - start;
        }).sorted().toArray();
        return steps * 1_000_000 / times[times.length / 2];
    }

    private static void spin(long steps) {
        long value = sink;
        for (long step = 0; step < steps; step++) {
            value = (value ^ value >>> 31) * 0x9E3779B97F4A7C15L + step;
        }
        sink = value;
    }

    /** How the service calls others. */
    interface Calls {

        /** Makes that many calls at once, under a limit of 16 permits, 200 waiters and a wait of 250 ms. */
        void fanOut(int count, Callable<String> call) throws Exception;

        String remote(Callable<String> call) throws Exception;
    }
}
