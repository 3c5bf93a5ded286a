setup: |
  import numpy as np
  import torch
  import torch.nn as nn
  import torch.nn.functional as F
  x, y, net = torch.ones(4, 3), torch.tensor([0, 1, 0, 1]), nn.Linear(3, 2)
  out = net(x)
  loss = F.cross_entropy(out, y)
  opt = torch.optim.SGD(net.parameters(), lr=0.1)
entries:
  # Scalars and shapes
  - in: torch 1.0
    why: a loss or a sum has no dimension to index
    error: invalid index of a 0-dim tensor|array is 0-dimensional
    when: is_a($t, 'Tensor') and $t.dim() == 0
    rewrite:
      $t.data[0]: $t.item()
      $t.numpy()[0]: $t.item()
      $t[0]: $t
    before: 4 * loss.data[0]
    after: 4 * loss.item()
  - in: torch 0.4
    why: the gradient of a loss has no dimension, as the loss has none
    error: Mismatch in shape. grad_output.0. has a shape of torch.Size\(\[1\]\) and output.0. has a shape of torch.Size\(\[\]\)
    rewrite: { "$t.backward($g, $$rest)": "$t.backward($g.squeeze(), $$rest)" }
    before: loss.backward(torch.ones(1))
    after: loss.backward(torch.ones(1).squeeze())
  - in: torch 0.4
    why: a loss or a sum has no dimension to be joined along
    error: zero-dimensional tensor .* cannot be concatenated
    rewrite: { "torch.cat($l, $$rest)": "torch.cat(torch.atleast_1d(list($l)), $$rest)" }
    before: torch.cat([loss, loss])
    after: torch.cat(torch.atleast_1d(list([loss, loss])))
  - in: torch 0.2
    why: a reduction used to keep its dimension
    error: expanded size of the tensor|Dimension out of range
    only: { f: ^(sum|mean|std|var|prod)$, e: ^(max|min)$, m: ^(expand_as|expand|squeeze)$ }
    when: is_a($t, 'Tensor')
    rewrite:
      $t.$f($d).$m($s): $t.$f($d, keepdim=True).$m($s)
      $t.$e($d)[$i].$m($s): $t.$e($d, keepdim=True)[$i].$m($s)
      $t.norm($p, $d).$m($s): $t.norm($p, $d, keepdim=True).$m($s)
    before: x / x.sum(1).expand_as(x)
    after: x / x.sum(1, keepdim=True).expand_as(x)
  - in: torch 1.3
    why: more results are not contiguous, and reshape copies one where view cannot be used
    error: view size is not compatible with input tensor's size and stride
    when: is_a($t, 'Tensor') and not $t.is_contiguous()
    rewrite: { $t.view($$rest): $t.reshape($$rest) }
    before: x.t().view(-1)
    after: x.t().reshape(-1)
  - in: torch 1.6
    why: the targets of binary cross entropy must have the shape and the type of the predictions
    error: Using a target size .* is deprecated|Found dtype Long but expected Float
    when: >-
      (is_a($f, 'BCELoss') or getattr($f, '__name__', '') == 'binary_cross_entropy')
      and getattr($f, 'reduction', '') != 'none' and $p.numel() == $t.numel() and ($p.shape != $t.shape or $p.dtype != $t.dtype)
    only: { rest: "^(?!.*(reduc|weight))" }
    rewrite: { "$f($p, $t, $$rest)": "$f($p.flatten(), $t.flatten().float(), $$rest)" }
    before: nn.BCELoss()(torch.sigmoid(out[:, :1]), y)
    after: nn.BCELoss()(torch.sigmoid(out[:, :1]).flatten(), y.flatten().float())

  # Types
  - in: torch 1.2
    why: a comparison gives truth values, and no longer bytes to calculate with
    error: the `-` operator, with (a|two) bool tensors? is not supported
    when: is_a($m, 'Tensor') and str($m.dtype) == 'torch.bool'
    rewrite: { 1 - $m: ~$m }
    before: 1 - (x > 0)
    after: ~(x > 0)
  - in: torch 2.1
    why: a mask holds truth values, and no longer bytes
    error: only supports boolean masks|expected BoolTensor for mask
    only: { f: ^masked_(fill|scatter|select)_?$ }
    when: is_a($t, 'Tensor') and str($m.dtype) == 'torch.uint8'
    rewrite: { "$t.$f($m, $$rest)": "$t.$f($m.bool(), $$rest)" }
    before: x.masked_fill(x.byte(), 0)
    after: x.masked_fill(x.byte().bool(), 0)
  - in: torch 1.6
    why: / between whole numbers used to drop the remainder
    silent: 2020-07-28
    mentions: torch
    when: is_a($a, 'Tensor') and not $a.is_floating_point() and (isinstance($b, int) or is_a($b, 'Tensor') and not $b.is_floating_point()) and $a.dim() > 0
    rewrite: { $a / $b: "torch.div($a, $b, rounding_mode='trunc')" }
    before: x[y / 2]
    after: x[torch.div(y, 2, rounding_mode='trunc')]
  - in: torch 2.6
    why: both betas have to be floats
    error: betas must be either both floats or both Tensors
    rewrite: { "$f(betas=$b, $$rest)": "$f(betas=tuple(map(float, $b)), $$rest)" }
    before: torch.optim.Adam(net.parameters(), betas=(0, 0.9))
    after: torch.optim.Adam(net.parameters(), betas=tuple(map(float, (0, 0.9))))
  - in: torch 1.7
    why: a tensor with a gradient is no longer turned into an array
    error: Can't call numpy\(\) on Tensor that requires grad
    only: { f: "^(plot|semilog[xy]|loglog|hist|array|asarray|mean)$" }
    when: isinstance($l, list) and all(is_a(each, 'Tensor') and each.numel() == 1 for each in $l)
    rewrite: { "$o.$f($l, $$rest)": "$o.$f([each.item() for each in $l], $$rest)" }
    before: |
      losses = [loss, loss]
      np.array(losses)
    after: |
      losses = [loss, loss]
      np.array([each.item() for each in losses])

  # Training
  - in: torch 0.4
    why: async is a word of Python's own, and became non_blocking
    error: SyntaxError
    anywhere: true
    rewrite: { "$t.cuda(async=$v, $$rest)": "$t.cuda(non_blocking=$v, $$rest)" }
    before: "move = lambda batch: batch.cuda(async=True)"
    after: "move = lambda batch: batch.cuda(non_blocking=True)"
  - in: torch 0.4
    why: retain_variables became retain_graph
    rewrite: { "$t.backward(retain_variables=$v, $$rest)": "$t.backward(retain_graph=$v, $$rest)" }
    before: loss.backward(retain_variables=True)
    after: loss.backward(retain_graph=True)
  - in: torch 0.4
    why: multinomial used to draw one sample by default
    error: multinomial\(\) missing 1 required
    rewrite:
      torch.multinomial($p): torch.multinomial($p, 1)
      $p.multinomial(): $p.multinomial(1)
    before: F.softmax(out, 1).multinomial()
    after: F.softmax(out, 1).multinomial(1)
  - in: torch 2.0
    why: zero_grad used to leave zeros, and now leaves None
    error: "'NoneType' object has no attribute '(data|zero_|norm|clone|detach)'"
    anywhere: true
    rewrite: { $o.zero_grad(): $o.zero_grad(set_to_none=False) }
    before: |
      loss.backward()
      opt.zero_grad()
      net.weight.grad.data.sum()
    after: |
      loss.backward()
      opt.zero_grad(set_to_none=False)
      net.weight.grad.data.sum()
  - in: torch 2.7
    why: a scheduler no longer prints its changes
    harmless: it only showed messages
    only: { f: (LR|LROnPlateau|WarmRestarts)$ }
    rewrite: { "$f(verbose=$v, $$rest)": $f($$rest) }
    before: torch.optim.lr_scheduler.ReduceLROnPlateau(opt, verbose=True)
    after: torch.optim.lr_scheduler.ReduceLROnPlateau(opt)
  - in: torch 2.6
    why: load used to read any object, and so to run code that is in the file
    error: Weights only load failed
    only: { rest: "^(?!.*weights_only)" }
    rewrite: { torch.load($$rest): "torch.load(weights_only=False, $$rest)" }
    before: |
      torch.save(net, 'net.pt')
      torch.load('net.pt')
    after: |
      torch.save(net, 'net.pt')
      torch.load('net.pt', weights_only=False)

  # Moved names
  - in: torch 1.13
    why: linear algebra moved to torch.linalg, where symeig is eigh
    error: deprecated since version 1.9 and is now removed
    harmless: eigh always gives the vectors
    rewrite:
      torch.symeig($a, eigenvectors=$v): torch.linalg.eigh($a, UPLO='U')
      torch.symeig($a, $v): torch.linalg.eigh($a, UPLO='U')
      torch.symeig($a): torch.linalg.eigh($a, UPLO='U')
      torch.matrix_rank($a): torch.linalg.matrix_rank($a)
      torch.solve($b, $a)[0]: torch.linalg.solve($a, $b)
    before: torch.symeig(torch.eye(2), eigenvectors=True)
    after: |
      from torch.linalg import eigh
      eigh(torch.eye(2), UPLO='U')
  - in: torch 1.1
    why: potrf became cholesky, which gives the lower factor by default
    rewrite:
      torch.potrf($a, upper=$u): torch.linalg.cholesky($a, upper=$u)
      torch.potrf($a, $u): torch.linalg.cholesky($a, upper=$u)
      torch.potrf($a): torch.linalg.cholesky($a, upper=True)
    before: torch.potrf(torch.eye(2))
    after: |
      from torch.linalg import cholesky
      cholesky(torch.eye(2), upper=True)
  - in: torch 1.8
    why: Fourier transforms moved to torch.fft, and work on complex numbers in place of pairs
    rewrite:
      torch.rfft($a, $n, onesided=False): torch.view_as_real(torch.fft.fftn($a, dim=tuple(range(-$n, 0))))
      torch.rfft($a, $n): torch.view_as_real(torch.fft.rfftn($a, dim=tuple(range(-$n, 0))))
      torch.ifft($a, $n): torch.view_as_real(torch.fft.ifftn(torch.view_as_complex($a), dim=tuple(range(-$n, 0))))
    before: torch.rfft(x, 1)
    after: |
      from torch.fft import rfftn
      torch.view_as_real(rfftn(x, dim=tuple(range(-1, 0))))
