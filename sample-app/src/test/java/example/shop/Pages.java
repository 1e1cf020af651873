package example.shop;

import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Service;

@Service
class Pages {

    private final TaskRuntime runtime;
    private final List<Integer> warehouses = List.of(1, 2, 3);

    Pages(TaskRuntime runtime) {
        this.runtime = runtime;
    }

    Page page(int id) {
        return runtime.scope("product-page", Duration.ofSeconds(2), scope -> {
            Task<Integer> price = scope.spawn("price", () -> quote(id));
            List<Integer> stock = runtime.map(runtime.limit("inventory"), warehouses, each -> count(each, id));
            return new Page(price.join(), stock);
        });
    }

    /** Stands for a remote call, which takes {@code id} milliseconds. */
    private int quote(int id) throws InterruptedException {
        Thread.sleep(id);
        return 100 * id;
    }

    private int count(int warehouse, int id) {
        return warehouse * id;
    }

    record Page(int price, List<Integer> stock) {}
}
