"""DeBERTa-v3's forward pass, rearranged for one short input at a time and for 8-bit arithmetic.

In floating point it computes what the `transformers` model does. It is quicker because position
keys are computed once, only the positions in use are multiplied, and the last layer finishes
only the token that the classifier reads.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

BLOCK = 32


class EvenLinear(nn.Module):
    """`x W' + b`, with the outliers of `x` spread out so that it survives rounding to 8 bits.

    Plain dynamic quantisation changes a third of this model's labels. Three exact rewrites cure
    that: channels are rescaled by their usual size, blocks of channels are mixed by a Hadamard
    matrix (which is orthogonal), and each token is divided by its own largest value.
    """

    def __init__(self, weight: Tensor, bias: Tensor, largest_input: Tensor) -> None:
        super().__init__()
        scale = (largest_input.clamp(min=1e-3) / weight.abs().amax(0).clamp(min=1e-3)).sqrt()
        mix = torch.ones(1, 1)
        while len(mix) < BLOCK:
            mix = torch.kron(mix, torch.tensor([[1.0, 1.0], [1.0, -1.0]])) / math.sqrt(2)
        self.mix, self.shrink, self.bias = mix, 1 / scale, bias.detach()
        mixed = ((weight * scale).view(len(weight), -1, BLOCK) @ mix).flatten(1)
        # The quantiser rounds parameters and leaves other tensors, such as `mix`, exact.
        self.weight = nn.Parameter(mixed.T.contiguous(), requires_grad=False)

    def forward(self, x: Tensor) -> Tensor:
        x = ((x * self.shrink).reshape(-1, BLOCK) @ self.mix).reshape(-1, len(self.shrink))
        largest = x.abs().amax(-1, keepdim=True) + 1e-6
        return ((x / largest) @ self.weight) * largest + self.bias


class LeanLayer(nn.Module):
    """One layer. `largest` has, for each of its linear layers, the usual size of each input channel."""

    def __init__(self, layer: Any, positions: Tensor, largest: dict[nn.Module, Tensor]) -> None:
        super().__init__()
        attention = layer.attention.self
        self.heads, self.width = attention.num_attention_heads, attention.attention_head_size
        scale = 1 / math.sqrt(3 * self.width)

        def by_head(x: Tensor) -> Tensor:
            return x.view(len(x), self.heads, self.width).permute(1, 2, 0).contiguous()

        def even(linear: nn.Linear) -> EvenLinear:
            return EvenLinear(linear.weight, linear.bias, largest[linear])

        query, key, value = attention.query_proj, attention.key_proj, attention.value_proj
        self.position_keys = by_head(key(positions))
        self.position_queries = by_head(query(positions) * scale)
        self.project = EvenLinear(
            torch.cat([query.weight * scale, key.weight, value.weight]),
            torch.cat([query.bias * scale, key.bias, value.bias]),
            largest[value],
        )
        self.merge, self.merge_norm = even(layer.attention.output.dense), layer.attention.output.LayerNorm
        self.up, self.down = even(layer.intermediate.dense), even(layer.output.dense)
        self.norm = layer.output.LayerNorm

    def forward(self, x: Tensor, bucket: Tensor, low: Tensor, high: Tensor, last: bool) -> Tensor:
        """x: [tokens, hidden]. bucket: [heads, tokens, tokens], counted from `low`."""
        q, k, v = self.project(x).view(-1, 3, self.heads, self.width).permute(1, 2, 0, 3).unbind(0)
        scores = q @ k.transpose(1, 2)
        scores = scores + torch.gather(q @ self.position_keys[:, :, low:high], 2, bucket)
        from_keys = k @ self.position_queries[:, :, low:high]
        scores = scores + torch.gather(from_keys, 2, bucket.transpose(1, 2)).transpose(1, 2)
        if last:
            scores, x = scores[:, :1], x[:1]
        context = (scores.softmax(-1) @ v).transpose(0, 1).reshape(-1, self.heads * self.width)
        x = self.merge_norm(self.merge(context) + x)
        return self.norm(self.down(nn.functional.gelu(self.up(x))) + x)  # type: ignore[no-any-return]


class LeanDeberta(nn.Module):
    """DeBERTa as a function from token ids [1, tokens] to logits [1, labels].

    `samples` are typical inputs, from which each channel's usual size is measured.
    """

    def __init__(self, model: Any, samples: list[Tensor]) -> None:
        super().__init__()
        config, body = model.config, model.deberta
        largest = largest_inputs(model, lambda: [model(input_ids=sample) for sample in samples])
        positions = body.encoder.get_rel_embedding()
        self.reach, buckets = config.max_position_embeddings - 1, config.position_buckets
        distances = torch.arange(-self.reach, self.reach + 1)
        bucket = make_log_bucket_position(distances, buckets, self.reach + 1).long() + buckets
        self.bucket = bucket.clamp(0, 2 * buckets - 1)
        # The checkpoint is published in half precision, so this halves the table and loses nothing.
        self.words = body.embeddings.word_embeddings.weight.detach().half()
        self.norm, self.heads = body.embeddings.LayerNorm, config.num_attention_heads
        self.layers = nn.ModuleList(LeanLayer(x, positions, largest) for x in body.encoder.layer)
        self.pooler, self.classifier = model.pooler, model.classifier

    def forward(self, input_ids: Tensor) -> Tensor:
        x = self.norm(nn.functional.embedding(input_ids[0], self.words).float())
        at = torch.arange(x.shape[0])
        bucket = self.bucket[at[:, None] - at[None, :] + self.reach]
        low, high = bucket.min(), bucket.max() + 1
        bucket = (bucket - low).expand(self.heads, x.shape[0], x.shape[0])
        for layer in self.layers:
            x = layer(x, bucket, low, high, layer is self.layers[-1])
        return self.classifier(self.pooler(x[None]))  # type: ignore[no-any-return]


def largest_inputs(model: nn.Module, run: Callable[[], object]) -> dict[nn.Module, Tensor]:
    """Return, for each linear layer, the largest value that each input channel takes while `run` runs."""
    largest: dict[nn.Module, Tensor] = {}

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen = inputs[0].abs().flatten(0, -2).amax(0)
        largest[module] = torch.maximum(largest.get(module, seen), seen)

    linears = [module for module in model.modules() if isinstance(module, nn.Linear)]
    hooks = [linear.register_forward_pre_hook(record) for linear in linears]
    run()
    for hook in hooks:
        hook.remove()
    return largest
