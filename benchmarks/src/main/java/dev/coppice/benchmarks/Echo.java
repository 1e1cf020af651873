package dev.coppice.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Both ends of the loopback connections are tasks. Times are for one round trip of a byte. */
public class Echo extends Workload {
    private static final int CONNECTIONS = 100;
    private static final int TRIPS = 20;

    @Param({"coppice", "jdk", "StructuredTaskScope", "executor"})
    public String contender = "";

    private final List<Socket> ends = new ArrayList<>();

    @Override
    String contender() {
        return contender;
    }

    @Override
    void prepare() throws IOException {
        try (ServerSocket server = new ServerSocket(0, CONNECTIONS, InetAddress.getLoopbackAddress())) {
            for (int connection = 0; connection < CONNECTIONS; connection++) {
                ends.add(new Socket(server.getInetAddress(), server.getLocalPort()));
                ends.add(server.accept());
            }
        }
        for (Socket end : ends) {
            end.setTcpNoDelay(true);
        }
    }

    @Benchmark
    @OperationsPerInvocation(CONNECTIONS * TRIPS)
    @Row(name = "Socket echo, one connection")
    public long one() throws Exception {
        return echo(1, CONNECTIONS * TRIPS);
    }

    @Benchmark
    @OperationsPerInvocation(CONNECTIONS * TRIPS)
    @Row(name = "Socket echo, 100 connections")
    public long many() throws Exception {
        return echo(CONNECTIONS, TRIPS);
    }

    private long echo(int connections, int trips) throws Exception {
        return subject.fanOut(2 * connections, end -> {
            InputStream in = ends.get(end).getInputStream();
            OutputStream out = ends.get(end).getOutputStream();
            long sum = 0;
            for (int trip = 0; trip < trips; trip++) {
                if (end % 2 == 0) {
                    out.write(trip);
                    sum += in.read();
                } else {
                    out.write(in.read());
                }
            }
            return sum;
        });
    }
}
