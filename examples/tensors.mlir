// transpose(relu(A * B + 1) * 2) on tensors. docs/openmp.md says how to run it.

!matrix = tensor<96x96xf32>
#same = affine_map<(i, j) -> (i, j)>

func.func @layer(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %empty = tensor.empty() : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %biased = linalg.map ins(%product : !matrix) outs(%empty : !matrix) (%x: f32, %unused: f32) {
    %y = arith.addf %x, %one : f32
    linalg.yield %y : f32
  }
  %active = linalg.map ins(%biased : !matrix) outs(%empty : !matrix) (%x: f32, %unused: f32) {
    %y = arith.maxnumf %x, %zero : f32
    linalg.yield %y : f32
  }
  %scaled = linalg.map ins(%active : !matrix) outs(%empty : !matrix) (%x: f32, %unused: f32) {
    %y = arith.mulf %x, %two : f32
    linalg.yield %y : f32
  }
  %flipped = tensor.empty() : !matrix
  %result = linalg.transpose ins(%scaled : !matrix) outs(%flipped : !matrix) permutation = [1, 0]
  return %result : !matrix
}

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%.0f %.0f\0A\00")

// Prints two elements of layer(M, M), where M[i][j] = j - i.
func.func @main() -> i32 {
  %empty = tensor.empty() : !matrix
  %m = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}
      outs(%empty : !matrix) {
  ^element(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %difference = arith.subi %j, %i : index
    %integer = arith.index_cast %difference : index to i32
    %real = arith.sitofp %integer : i32 to f32
    linalg.yield %real : f32
  } -> !matrix
  %result = call @layer(%m, %m) : (!matrix, !matrix) -> !matrix

  %first = arith.constant 2 : index
  %last = arith.constant 90 : index
  %corner = tensor.extract %result[%last, %first] : !matrix
  %diagonal = tensor.extract %result[%first, %first] : !matrix
  %x = arith.extf %corner : f32 to f64
  %y = arith.extf %diagonal : f32 to f64
  %text = llvm.mlir.addressof @format : !llvm.ptr
  llvm.call @printf(%text, %x, %y) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64, f64) -> i32
  %success = arith.constant 0 : i32
  return %success : i32
}
