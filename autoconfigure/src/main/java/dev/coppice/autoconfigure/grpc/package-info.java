/** Makes each gRPC call a root on the server, and ties it to its tree on a client. */
@NullMarked
package dev.coppice.autoconfigure.grpc;

import org.jspecify.annotations.NullMarked;
