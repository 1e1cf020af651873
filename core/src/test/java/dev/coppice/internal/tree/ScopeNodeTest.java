package dev.coppice.internal.tree;

import static dev.coppice.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.Contract;
import dev.coppice.Task;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.Wait;
import java.lang.reflect.Field;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScopeNodeTest extends Contract {

    /** The manual clock moves on if every node that it sees is at rest, and it no longer sees this child. */
    @Test
    void aScopeIsNotAtRestWhileItsLastChildIsOutOfTheListButStillCounted() throws Exception {
        CompletableFuture<Node> spawned = new CompletableFuture<>();
        Task<Boolean> root = runtime.spawnRoot("root", () -> runtime.scope(
                "scope", scope -> spawned.complete((Node) scope.spawn("child", this::startAndHold))));
        Node child = spawned.join();
        eventually(() -> child.parent().activity() instanceof Wait);
        Wait wait = (Wait) child.parent().activity();
        boolean overWhileListed = wait.isOver();

        Object link = field(TaskNode.class, "link").get(child);
        Field listed = field(Children.Link.class, "node");
        listed.set(link, null);
        boolean overWhileLeaving = wait.isOver();
        listed.set(link, child);
        release.complete(null);
        root.join();

        assertThat(overWhileListed).isFalse();
        assertThat(overWhileLeaving).isTrue();
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
