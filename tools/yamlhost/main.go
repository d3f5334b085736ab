// Command yamlhost is Pulumi's YAML language host with one change: it sends the engine no source
// positions. Those are the host's own Go stack, which the CLI would print under every error.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/pulumi/pulumi-yaml/pkg/server"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/logging"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// withoutPositions is a codec because the host opens its connection to the engine by itself.
type withoutPositions struct{ encoding.CodecV2 }

func (c withoutPositions) Marshal(message any) (mem.BufferSlice, error) {
	switch request := message.(type) {
	case *rpc.RegisterResourceRequest:
		request.SourcePosition, request.StackTrace = nil, nil
	case *rpc.ReadResourceRequest:
		request.SourcePosition, request.StackTrace = nil, nil
	}
	return c.CodecV2.Marshal(message)
}

func main() {
	tracing := flag.String("tracing", "", "set by the CLI")
	flag.String("root", "", "set by the CLI")
	flag.Parse()
	logging.InitLogging(false, 0, false)
	encoding.RegisterCodecV2(withoutPositions{encoding.GetCodecV2(proto.Name)})
	if err := serve(flag.Arg(0), *tracing); err != nil {
		log.Fatal(err)
	}
}

// serve runs until the engine interrupts it or is gone.
func serve(engine, tracing string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if engine != "" {
		if err := rpcutil.Healthcheck(ctx, engine, time.Minute, stop); err != nil {
			return err
		}
	}
	ended := make(chan bool)
	context.AfterFunc(ctx, func() { close(ended) })
	running, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{
		Cancel: ended,
		Init: func(s *grpc.Server) error {
			rpc.RegisterLanguageRuntimeServer(s, server.NewLanguageHost(engine, tracing))
			return nil
		},
	})
	if err != nil {
		return err
	}
	fmt.Println(running.Port)
	return <-running.Done
}
