package example.overload;

import dev.coppice.TaskRuntime;
import java.util.Collections;
import java.util.concurrent.Callable;
import org.springframework.stereotype.Component;

/** The service's calls, under limits. */
@Component
class WithCoppice implements Service.Calls {
    private final TaskRuntime runtime;

    WithCoppice(TaskRuntime runtime) {
        this.runtime = runtime;
    }

    @Override
    public void fanOut(int count, Callable<String> call) {
        runtime.forEach(runtime.limit("inventory"), Collections.nCopies(count, call), Callable::call);
    }

    @Override
    public String remote(Callable<String> call) throws Exception {
        return runtime.limit("remote").call(call::call);
    }
}
