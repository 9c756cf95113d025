"""Traces a PyTorch model on the CPU, and predicts its time on three cards. It needs no GPU."""

import tempfile
from pathlib import Path

import torch
from torch.profiler import ProfilerActivity, profile

import wavecast

CARDS = ("mi100", "mi210", "mi300x")
BATCH, TOKENS, WIDTH = 4, 256, 1024

# In training mode the layer runs its operators one by one, as it does on a card.
model = torch.nn.TransformerEncoderLayer(
    WIDTH, nhead=16, dim_feedforward=4 * WIDTH, dropout=0.0, activation="gelu", batch_first=True
)
tokens = torch.randn(BATCH, TOKENS, WIDTH)

with torch.no_grad(), profile(activities=[ProfilerActivity.CPU], record_shapes=True) as profiler:
    model(tokens)

with tempfile.TemporaryDirectory() as folder:
    trace = Path(folder) / "layer.json"
    profiler.export_chrome_trace(str(trace))
    forecasts = {card: wavecast.predict(trace, device=card) for card in CARDS}

for card, forecast in forecasts.items():
    kinds = forecast.summary["operators"]
    total = sum(kind["predicted_ns"] for kind in kinds)
    shares = (f"{kind['operator']} {kind['predicted_ns'] / total:.0%}" for kind in kinds)
    print(f"{card:7}{total / 1e3:6.0f} µs  {', '.join(shares)}")
